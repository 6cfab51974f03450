// What commands print for people: one shape, shown in a terminal or in a pull request.
import type { Finding } from '../../core/model/findings.js';
import { printable } from '../../core/model/printable.js';
import { counted } from '../../fleet/phrases.js';

export interface Section {
  readonly title: string;
  readonly lines: readonly string[];
}

export interface Report {
  /** The verdict. Users' text belongs in the sections, where Markdown cannot read it as markup. */
  readonly summary: string;
  /** Those without lines are left out. */
  readonly sections: readonly Section[];
  /** In a terminal the verdict is otherwise the last line. */
  readonly summaryFirst?: boolean;
}

/** What a command found. */
export interface Answer<Data = unknown> {
  /** For `--json`. */
  readonly data: Data;
  readonly report: Report;
  readonly ok: boolean;
  /** It is not ok because the command stopped following work that goes on. */
  readonly unfinished?: boolean;
  /** Why a part is missing, when the rest is still worth printing. */
  readonly error?: Error;
}

/** With ten sections, a report stays under the 65,536 characters of a GitHub comment. */
const MARKDOWN_SECTION_CHARACTERS = 6000;
const MARKDOWN_LINE_CHARACTERS = 600;

function shown({ sections }: Report): Section[] {
  return sections.filter(({ lines }) => lines.length > 0);
}

export function asText(report: Report): string {
  const blocks = shown(report).map(({ title, lines }) =>
    [title, ...lines.map((line) => `  ${line}`)].map(printable).join('\n'),
  );
  const summary = printable(report.summary);
  return `${(report.summaryFirst ? [summary, ...blocks] : [...blocks, summary]).join('\n\n')}\n`;
}

function fenced(lines: readonly string[]): string {
  const kept: string[] = [];
  let length = 0;
  for (const line of lines) {
    // With no three backticks in a row, nothing can close the fence.
    const safe = printable(line).replace(/`(?=``)/g, '\\u0060');
    const text = safe.length > MARKDOWN_LINE_CHARACTERS ? `${safe.slice(0, MARKDOWN_LINE_CHARACTERS)}…` : safe;
    length += text.length + 1;
    if (length > MARKDOWN_SECTION_CHARACTERS) break;
    kept.push(text);
  }
  const rest = kept.length < lines.length ? [`… and ${counted(lines.length - kept.length, 'more line')}`] : [];
  return ['```diff', ...kept, ...rest, '```'].join('\n');
}

export function asMarkdown(report: Report): string {
  const blocks = shown(report).map(({ title, lines }) => `**${title}**\n\n${fenced(lines)}`);
  return `${[`### Kabang: ${report.summary}`, ...blocks].join('\n\n')}\n`;
}

export function findingLines(findings: readonly Finding[]): string[] {
  return findings.flatMap(({ severity, code, state, address, message, fix }) => [
    [`${severity} ${code}`, state, address].filter(Boolean).join('  '),
    `  ${message}`,
    `  Fix: ${fix}`,
  ]);
}
