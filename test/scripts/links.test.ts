import { expect, test } from 'vitest';
import { linkProblems } from '../../scripts/links.js';

const TARGETS = {
  'docs/a.md': '# Checking it: `kabang doctor`\n\n## Limits\n\n## Limits\n\n```sh\n# comment\n```\n',
  'examples/ci/git lab.yml': '',
};
const problems = (file: string, text: string) => linkProblems(new Map(Object.entries({ ...TARGETS, [file]: text })));

test.each([
  '[x](a.md) [x](a.md#checking-it-kabang-doctor) [x](./a.md#limits-1)',
  '# Über uns\n\n[x](#über-uns)',
  '[x](../examples/ci/) [x](../examples/ci/git%20lab.yml#L3)',
  '[x](https://example.com/gone.md) `[x](gone.md)`\n\n```\n[x](gone.md)\n```',
])('%j leads somewhere', async (text) => {
  expect(await problems('docs/b.md', text)).toEqual([]);
});

test.each([
  ['\n[two\nlines](gone.md)', '2: there is no docs/gone.md'],
  ['![x](gone.png)', '1: there is no docs/gone.png'],
  ['[x]: A.md', '1: there is no docs/A.md'],
  ['[x](../examples/c)', '1: there is no examples/c'],
  ['| a |\n| - |\n| [x](a.md#limits-2) |', '3: docs/a.md has no heading #limits-2'],
  ['[x](a.md#comment)', '1: docs/a.md has no heading #comment'],
  ['[x](#limits)', '1: docs/b.md has no heading #limits'],
])('%j is reported', async (text, problem) => {
  expect(await problems('docs/b.md', text)).toEqual([`docs/b.md:${problem}`]);
});

test('a page that another kind of file names is looked for from the root', async () => {
  expect(await problems('cli/a.ts', '// See docs/a.md.\n// docs/gone.md, docs/a.md#gone, other/docs/b.md')).toEqual([
    'cli/a.ts:2: there is no docs/gone.md',
    'cli/a.ts:2: docs/a.md has no heading #gone',
  ]);
});
