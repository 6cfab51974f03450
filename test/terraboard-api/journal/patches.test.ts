import fc from 'fast-check';
import { expect, test } from 'vitest';
import { extend, partOf, type Chain } from '../../../terraboard-api/journal/patches.js';
import { packDeclarations } from '../../../terraboard-api/store/declarations.js';
import { shortHash } from '../../../terraboard-api/store/packing.js';

const item = (name: number | string): any => ({ address: `host.${name}`, attributes: { id: shortHash(String(name)) } });
const many = (count: number) => Array.from({ length: count }, (_, at) => item(`steady-${at}`));

test('a chain gives back what was last put on it, through removals, repeats and changes of order', () => {
  const names = fc.array(fc.nat(6), { maxLength: 8 });
  let patched = 0;
  fc.assert(
    fc.property(fc.array(fc.tuple(names, names), { maxLength: 12 }), (steps) => {
      let chain: Chain = [];
      for (const [first, second] of steps) {
        const declarations = { resources: [...first.map(item), ...many(20)], machines: second.map(item) };
        chain = extend(chain, packDeclarations(declarations));
        if (chain.length > 1) patched++;
        expect({ resources: partOf(chain, 'resources'), machines: partOf(chain, 'machines') }).toEqual(declarations);
      }
    }),
  );
  expect(patched).toBeGreaterThan(100);
});

test('one changed host of thousands costs one host, and a chain never weighs more than two whole copies', () => {
  const resources = many(2000);
  const pack = () => packDeclarations({ resources, machines: [] });
  let chain = extend([], pack());
  resources[700] = item('renamed');
  chain = extend(chain, pack());
  expect(chain.map(({ length }) => length > 200)).toEqual([true, false]);

  for (let round = 0; round < 10; round++) {
    for (let at = 0; at < 500; at++) resources[at] = item(`${round} ${at}`);
    chain = extend(chain, pack());
    expect(Buffer.concat(chain).length).toBeLessThan(2.1 * pack().length);
  }
});
