import { expect, test } from 'vitest';
import { packVersion, shortHash, unpack } from '../../../terraboard-api/store/packing.js';

function packOf(...texts: string[]) {
  const resources = texts.map((text, index) => ({
    address: `a.b[${index}]`,
    module: '',
    mode: 'managed' as const,
    type: 'a',
    name: 'b',
    index,
    tainted: false,
    attributes: { text },
  }));
  return packVersion({ lineage: null, serial: null, terraformVersion: null, resources, outputs: [] }).packs;
}

// Around the sizes at which one-byte and three-byte text outgrow the buffer that packing reuses.
test.each([0, 1, 170_000, 174_600, 175_000, 530_000])(
  'instances of %i characters come back whole, each under its hash',
  (length) => {
    for (const texts of [
      ['a', 'b'],
      ['서', '울'],
      ['\n', '\ud800'],
    ].map((pair) => pair.map((each) => each.repeat(length)))) {
      const packs = packOf(...texts);
      packOf('a later state');
      const lines = packs.flatMap((pack) => [...unpack(pack)]);
      expect(lines.map(([, line]) => JSON.parse(line).attributes.text)).toEqual(texts);
      expect(lines.map(([hash]) => hash)).toEqual(lines.map(([, line]) => shortHash(line)));
    }
  },
);
