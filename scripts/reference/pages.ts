// Fills the pages of docs/reference/. What lies outside their marks is written by hand.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import type { Certificate } from '../../core/server/settings.js';
import { apiParts } from './api.js';
import { hollowApp } from './app.js';
import { allCommands, commandParts } from './commands.js';
import { configurationParts } from './configuration.js';
import { blocks, type Parts } from './markdown.js';
import { metricParts } from './metrics.js';
import { fieldParts, findingParts } from './model.js';

const END = '<!-- end -->';

function withPart(page: string, [name, markdown]: [string, string]): string {
  const mark = `<!-- npm run generate writes this part: ${name} -->`;
  const start = page.indexOf(mark);
  const end = page.indexOf(END, start);
  if (start < 0 || end < 0) throw new Error(`The page needs the lines ${mark} and ${END}`);
  return blocks(page.slice(0, start) + mark, markdown, page.slice(end));
}

async function filled([name, parts]: [string, Parts]): Promise<[string, string]> {
  const filepath = fileURLToPath(new URL(`../../docs/reference/${name}.md`, import.meta.url));
  const page = Object.entries(parts).reduce(withPart, readFileSync(filepath, 'utf8'));
  return [filepath, await format(page, { ...(await resolveConfig(filepath)), filepath })];
}

/** Gives the path of each page, and the text that it should have. */
export async function referencePages(certificate: Certificate): Promise<[string, string][]> {
  const [commands, app] = [await allCommands(), await hollowApp(certificate)];
  const pages = {
    fields: fieldParts(),
    findings: findingParts(),
    commands: commandParts(commands),
    configuration: configurationParts(commands),
    metrics: metricParts(app.metrics),
    api: apiParts((await app.inject('/api/openapi.json')).json()),
  };
  await app.close();
  return Promise.all(Object.entries(pages).map(filled));
}
