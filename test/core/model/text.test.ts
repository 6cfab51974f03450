import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText } from '../../../core/model/text.js';

const little = (text: string) => Buffer.from(text, 'utf16le');

test('UTF-8, and UTF-16 with a byte order mark, give the same text', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (rest) => {
      const text = `a: ${rest}\ufffd`;
      const marked = `\ufeff${text}`;
      for (const bytes of [Buffer.from(text), Buffer.from(marked), little(marked), little(marked).swap16()]) {
        expect(decodeText(bytes)).toBe(text);
      }
    }),
  );
});

test.each([
  ['Latin-1', Buffer.from('host: café\n', 'latin1')],
  ['a cut character', Buffer.from('a\n한').subarray(0, -1)],
  ['UTF-16LE without a mark', little('host: a')],
  ['UTF-16BE without a mark', little('host: a').swap16()],
  ['UTF-32', Buffer.from([0xff, 0xfe, 0, 0, 0x61, 0, 0, 0])],
])('%s is refused', (_, bytes) => {
  expect(() => decodeText(bytes)).toThrow('it is neither UTF-8 nor UTF-16 with a byte order mark; save it as UTF-8');
});
