// Enforces the "May import" column of docs/architecture.md. The linter forbids cycles.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

/** The first folder that contains a file decides. A folder may always import itself. */
const MAY_IMPORT: Record<string, string[]> = {
  'core/model/': [],
  'core/catalog/': ['core/model/'],
  'core/client/': ['core/model/'],
  'core/server/': ['core/model/'],
  'provider/': ['core/model/'],
  'terraboard-api/': ['core/model/', 'core/server/'],
  'http-sd/': ['core/'],
  'awx-inventory/': ['core/'],
  'console/ui/': ['core/model/', 'core/client/'],
  'console/': ['core/', 'http-sd/', 'awx-inventory/', 'terraboard-api/state/'],
};

const SPECIFIER = /\b(?:from|import)\s*\(?\s*'([^']+)'/g;

function violations(file: string): string[] {
  const rule = Object.entries(MAY_IMPORT).find(([folder]) => file.startsWith(folder));
  if (!rule) return [];
  const [home, allowed] = rule;
  return [...readFileSync(file, 'utf8').matchAll(SPECIFIER)].flatMap(([, specifier = '']) => {
    if (!specifier.startsWith('.')) {
      return home === 'core/model/' && specifier.startsWith('node:') ? [`${file}: the model does no I/O`] : [];
    }
    const target = posix.join(posix.dirname(file), specifier);
    const permitted = [home, ...allowed].some((folder) => target.startsWith(folder));
    return permitted ? [] : [`${file}: ${home} may not import ${target}`];
  });
}

const listing = ['ls-files', '--cached', '--others', '--exclude-standard', '*.ts', '*.tsx'];
const files = execFileSync('git', listing, { encoding: 'utf8' }).split('\n').filter(existsSync);
for (const violation of files.flatMap(violations)) {
  console.error(violation);
  process.exitCode = 1;
}
