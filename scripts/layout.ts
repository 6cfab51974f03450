// Which folder may import which, as docs/architecture.md has it.
import { posix } from 'node:path';

const MODEL = ['core/model/'];
const CORE_AND_FLEET = ['core/', 'fleet/'];
const PARTS = [...CORE_AND_FLEET, 'provider/', 'terraboard-api/', 'http-sd/', 'awx-inventory/', 'automation/'];

/** The first folder that contains a file decides. A folder may always import itself. */
const MAY_IMPORT: Record<string, readonly string[]> = {
  'core/model/': [],
  'core/net/': MODEL,
  'core/settings/': MODEL,
  'core/server/': MODEL,
  'core/client/': [...MODEL, 'core/net/'],
  'provider/': MODEL,
  'fleet/': MODEL,
  'terraboard-api/': CORE_AND_FLEET,
  'http-sd/': CORE_AND_FLEET,
  'awx-inventory/': CORE_AND_FLEET,
  'automation/': [...CORE_AND_FLEET, 'awx-inventory/'],
  'inspect/': PARTS,
  'migrate/': [...PARTS, 'inspect/'],
  'web/ui/': [...MODEL, 'core/client/', 'core/net/retry.js', 'core/net/wait.js'],
  'web/routes/': [...PARTS, 'inspect/', 'migrate/'],
  'server/': [...PARTS, 'inspect/', 'migrate/', 'web/routes/'],
  'cli/': [...PARTS, 'inspect/', 'migrate/', 'web/routes/', 'server/'],
};

/** The folders that do no I/O, and the only packages that they may import. */
const PURE: Record<string, readonly string[]> = {
  'core/model/': ['zod', '@exodus/bytes/encoding-lite.js'],
  'fleet/': ['zod', 'fastest-levenshtein', 'node:crypto', 'node:events', 'node:timers/promises'],
};

/** These are no part of the product, and may import any of it. */
const AROUND = ['test/', 'bench/', 'scripts/', 'examples/'];
const TESTS_OF_NO_FOLDER = ['test/e2e/', 'test/support/', 'test/fixtures/'];

const SPECIFIER = /(?:^import|^(?:import|export|\}) [^'\n]*\bfrom|^\} from|\bimport\()\s*'([^']+)'/gm;

function isIn(path: string, folders: readonly string[]): boolean {
  return folders.some((folder) => path.startsWith(folder));
}

function importProblems(file: string, text: string): string[] {
  if (!file.includes('/') || isIn(file, AROUND)) return [];
  const rule = Object.entries(MAY_IMPORT).find(([folder]) => file.startsWith(folder));
  if (!rule) return [`${file}: its folder has no rule in scripts/layout.ts`];
  const [home, allowed] = rule;
  return [...text.matchAll(SPECIFIER)].flatMap(([, specifier = '']) => {
    if (!specifier.startsWith('.')) {
      return PURE[home]?.includes(specifier) === false
        ? `${file}: ${home} does no I/O, so it may not import ${specifier}`
        : [];
    }
    const target = posix.join(posix.dirname(file), specifier);
    return isIn(target, [home, ...allowed]) ? [] : `${file}: ${home} may not import ${target}`;
  });
}

function mirrorProblems(files: readonly string[]): string[] {
  const tests = files.filter((file) => file.startsWith('test/') && !isIn(file, TESTS_OF_NO_FOLDER));
  return [...new Set(tests.map((file) => `${posix.dirname(file)}/`))]
    .filter((folder) => !files.some((file) => `test/${file}`.startsWith(folder)))
    .map((folder) => `${folder}: there is no ${folder.slice('test/'.length)} for it to mirror`);
}

/** Takes the text of every TypeScript file, by its path from the root. */
export function layoutProblems(files: ReadonlyMap<string, string>): string[] {
  return [...[...files].flatMap(([file, text]) => importProblems(file, text)), ...mirrorProblems([...files.keys()])];
}
