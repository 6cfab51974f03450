import { expect, test } from 'vitest';
import { layoutProblems } from '../../scripts/layout.js';

const problems = (files: Record<string, string>) => layoutProblems(new Map(Object.entries(files)));

test.each([
  ['fleet/a.ts', '../core/client/b.js'],
  ['fleet/a.ts', 'node:fs'],
  ['fleet/a.ts', 'undici'],
  ['core/model/a.ts', '../net/b.js'],
  ['web/ui/a.tsx', '../../fleet/b.js'],
  ['inspect/a.ts', '../server/b.js'],
  ['server/a.ts', '../cli/b.js'],
  ['http-sd/a.ts', '../test/support/b.js'],
])('%s may not import %s, however it is written', (file, specifier) => {
  for (const form of [
    "import '@'",
    "import type { B } from '@'",
    "import {\n  b,\n} from '@'",
    "export * from '@'",
    "await import('@')",
  ]) {
    expect(problems({ [file]: form.replace('@', specifier) })).toEqual([expect.stringContaining('may not import')]);
  }
});

test('a folder may import itself and what lies below it', () => {
  const text = "import './print.js';\nimport '../server/serve.js';\nimport 'node:fs';";
  expect(problems({ 'cli/a.ts': text, 'fleet/a.ts': "import '../core/model/b.js'; // read from 'a state'" })).toEqual(
    [],
  );
});

test.each(['utils/a.ts', 'core/utils/a.ts'])('%s is in a folder without a rule', (file) => {
  expect(problems({ [file]: '' })).toEqual([`${file}: its folder has no rule in scripts/layout.ts`]);
});

test('a folder of tests mirrors a folder of the source', () => {
  const files = ['fleet/a.ts', 'test/fleet/a.test.ts', 'test/e2e/ui/a.test.ts', 'test/fleet/gone/a.test.ts'];
  expect(problems(Object.fromEntries(files.map((file) => [file, ''])))).toEqual([
    'test/fleet/gone/: there is no fleet/gone/ for it to mirror',
  ]);
});
