import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { applyPatch, diffLines } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chunksOf } from '../../../terraboard-api/long-text.js';
import type { Resource } from '../../../core/model/resources.js';
import { gitlab } from '../../../terraboard-api/sources/gitlab/descriptor.js';
import { parseExact } from '../../../terraboard-api/state/json.js';
import { diffResource } from '../../../terraboard-api/terraboard/compare.js';
import { goIndex, goJson, goTime } from '../../../terraboard-api/terraboard/go-text.js';
import { listLocks } from '../../../terraboard-api/terraboard/locks.js';
import { parsedPlan } from '../../../terraboard-api/terraboard/parsed-plan.js';

test.each([
  ['"web-1"', '"web-1"'],
  ['1.0', '1'],
  ['[true, null]', '[true,null]'],
  ['{"a":[true],"9":2,"10":{"z":1,"B":2}}', '{"10":{"B":2,"z":1},"9":2,"a":[true]}'],
  ['{"😀":1,"\uFFFD":2,"__proto__":3}', '{"__proto__":3,"\uFFFD":2,"😀":1}'],
  ['"a&b<>\u2028\u2029é"', '"a\\u0026b\\u003c\\u003e\\u2028\\u2029é"'],
  ['9007199254740993', '9007199254740993'],
  ['[1e21,0.0000001]', '[1e+21,1e-7]'],
])('the value %s has the text %s', (json, text) => {
  expect(goJson(parseExact(json))).toBe(text);
});

test('the text of any value parses back to it', () => {
  fc.assert(
    fc.property(fc.json(), (json) => {
      expect(JSON.parse(goJson(JSON.parse(json)))).toEqual(JSON.parse(json));
    }),
  );
});

test.each([
  [null, ''],
  [0, '[0]'],
  ['', '[""]'],
  ['a"b\\c\n\x01\x7f', '["a\\"b\\\\c\\n\\x01\\x7f"]'],
  ['서울 ${x} 😀\u00a0\u{e0001}', '["서울 ${x} 😀\\u00a0\\U000e0001"]'],
])('the key %j has the index %s', (key, index) => {
  expect(goIndex(key)).toBe(index);
});

test.each(['2025-03-02T10:00:00Z', '2025-03-02T10:00:10.1Z', '2025-03-02T10:00:00.007Z'])(
  '%s keeps its form',
  (time) => {
    expect(goTime(Date.parse(time))).toBe(time);
  },
);

test('a lock that tells little still has every field', () => {
  const states = new Map([
    ['a', { record: { id: 'lab/a', source: 'lab', path: 'a', lock: { info: { created: 'soon' } } } }],
    [
      'b',
      {
        record: { id: 'git/o/b', source: 'git', path: 'o/b', lock: { info: { created: '2025-03-02T19:05:00+09:00' } } },
      },
    ],
  ]);
  const fields = (text: string) => ({ ID: text, Operation: text, Info: text, Who: text, Version: text });
  expect(listLocks({ states } as never, new Map([['git', gitlab.terraboard()]]))).toEqual({
    a: { ...fields(''), Created: null, Path: 'a' },
    '[o] b': { ...fields('N/A'), Created: '2025-03-02T10:05:00Z', Path: '[o] b' },
  });
});

function diffOf(older: object, newer: object) {
  const [a, b] = [older, newer].map((attributes) => ({ type: 't', name: 'n', attributes }) as Resource);
  return diffResource(a!, b!, ['old', 'new'])?.unified_diff;
}

test('a unified diff is a shortest patch from one rendering to the other', () => {
  const letters = Array.from('abcdefghijklmnopqrstuvwxyz');
  const mostlyZero = fc.oneof({ arbitrary: fc.constant(0), weight: 8 }, fc.constant(1), fc.constant(undefined));
  const attributes = fc
    .tuple(...letters.map(() => mostlyZero))
    .map((values) =>
      Object.fromEntries(values.flatMap((value, at) => (value === undefined ? [] : [[letters[at], value]]))),
    );
  const render = (values: object) =>
    ['resource "t" "n" {', ...Object.entries(values).map(([key, value]) => `  ${key} = "${value}"`), '}\n\n'].join(
      '\n',
    );
  fc.assert(
    fc.property(attributes, attributes, (older, newer) => {
      const patch = diffOf(older, newer) ?? '';
      expect(applyPatch(render(older), patch)).toBe(render(newer));
      const edits = diffLines(render(older), render(newer)).filter(({ added, removed }) => added || removed);
      expect(patch.match(/^[-+] /gm)?.length ?? 0).toBe(edits.reduce((sum, { count }) => sum + count, 0));
    }),
  );
});

test('changes six lines apart share a hunk, and seven apart do not', () => {
  const same = Object.fromEntries(Array.from('abcdefghijk', (key) => [key, 0]));
  const headers = (changed: object) => diffOf(same, { ...same, ...changed })!.match(/^@@.*/gm);
  expect(headers({ a: 1, h: 1 })).toEqual(['@@ -1,12 +1,12 @@']);
  expect(headers({ a: 1, aa: 1, i: 1 })).toEqual(['@@ -1,5 +1,6 @@', '@@ -7,7 +8,7 @@']);
});

test('a resource whose 50,000 attributes all differ is still compared', () => {
  const wide = (value: number) => Object.fromEntries(Array.from({ length: 50_000 }, (_, at) => [`k${at}`, value]));
  expect(diffOf(wide(1), wide(2))).toContain('@@ -1,50003 +1,50003 @@');
});

test('a plan of any shape has the members that are always present', async () => {
  const members = ['planned_values', 'prior_state', 'variables', 'resource_changes', 'output_changes'];
  const values = fc.oneof(fc.jsonValue(), fc.record({ outputs: fc.jsonValue(), root_module: fc.jsonValue() }));
  await fc.assert(
    fc.asyncProperty(fc.dictionary(fc.constantFrom(...members), values), async (plan) => {
      const always = { planned_values: { root_module: {} }, prior_state: { values: { root_module: {} } } };
      expect(await json(Readable.from(chunksOf(parsedPlan(plan, () => ({}) as never))))).toMatchObject(always);
    }),
  );
});
