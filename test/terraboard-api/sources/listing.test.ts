// The pieces that the sources' listings are made of.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseLock } from '../../../terraboard-api/sources/lock.js';
import { objectLister, prefixOf, type Bucket } from '../../../terraboard-api/sources/objects.js';
import { allPages } from '../../../terraboard-api/sources/pages.js';
import { joinPath, splitPath } from '../../../terraboard-api/sources/parts.js';

const anyText = fc.string({
  unit: fc.oneof(fc.constantFrom('/', '%', '%2F', '%25', '😀', '😁'), fc.string({ unit: 'binary', maxLength: 1 })),
});

it('takes a path apart as it was put together', () => {
  fc.assert(
    fc.property(anyText, anyText, (part, name) => {
      expect(splitPath(joinPath(part, name))).toEqual([part, name]);
    }),
  );
});

it('finds a prefix that every key has, in whole characters', () => {
  fc.assert(
    fc.property(anyText, fc.array(anyText, { minLength: 1 }), (widest, ends) => {
      const keys = ends.map((end) => widest + end);
      const prefix = prefixOf(keys, widest);
      return prefix.isWellFormed() && prefix.startsWith(widest) && keys.every((key) => key.startsWith(prefix));
    }),
  );
  expect(prefixOf(['prod/web', 'prod/web.tflock'], 'prod/')).toBe('prod/web');
});

it('reads any content as a lock, keeping only text', () => {
  const fields = fc.dictionary(fc.constantFrom('ID', 'Who', 'Other', '__proto__'), fc.jsonValue());
  fc.assert(
    fc.property(
      fc.oneof(
        fc.uint8Array(),
        fc.json(),
        fields.map((each) => JSON.stringify(each)),
      ),
      (content) =>
        Object.entries(parseLock(content)).every(
          ([key, value]) => ['id', 'who'].includes(key) && typeof value === 'string',
        ),
    ),
  );
});

it('refuses pages that go round in a circle', async () => {
  await expect(allPages(async () => ({ items: [1], next: 'again' }))).rejects.toThrow('the same page again');
});

it('never shows a half-done state as unlocked, wherever a page ends and whenever the apply does', async () => {
  async function listWhileApplying(pageSize: number, endsBeforePage: number) {
    const objects = new Map(['a', 'web', 'web-2', 'web.old', 'web.tflock', 'z'].map((key) => [key, 'half-done']));
    let pages = 0;
    const bucket: Bucket = {
      async page(prefix, after = '') {
        if (++pages === endsBeforePage) objects.set('web', 'finished').delete('web.tflock');
        const rest = [...objects].filter(([key]) => key.startsWith(prefix) && key > after);
        const items = rest.slice(0, pageSize).map(([key, token]) => ({ key, token, size: 1 }));
        return { items, next: rest.length > pageSize ? items.at(-1)!.key : undefined };
      },
      read: async () => undefined,
      lockOf: (key) => `${key}.tflock`,
      lockedBy: (key) => /(.*)\.tflock$/.exec(key)?.[1],
      workspaceOf: () => 'default',
    };
    const context = { accepts: () => true, enters: () => true, maxBytes: 1, folder: '' };
    const states = await objectLister(
      bucket,
      { prefix: '', locks: true, concurrency: 1 },
      context,
    )(new AbortController().signal);
    return states.find(({ path }) => path === 'web')!;
  }

  for (let pageSize = 1; pageSize <= 6; pageSize++) {
    for (let page = 1; page <= 8; page++) {
      const { lock, token } = await listWhileApplying(pageSize, page);
      expect(lock !== undefined || token === 'finished', `pages of ${pageSize}, ending before page ${page}`).toBe(true);
    }
  }
});
