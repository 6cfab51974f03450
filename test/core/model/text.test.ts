import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText } from '../../../core/model/text.js';

test('every encoding gives the same text, with or without a byte order mark', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), fc.constantFrom('', '\ufeff'), (rest, mark) => {
      const text = `a: ${rest}`;
      const little = Buffer.from(mark + text, 'utf16le');
      for (const bytes of [Buffer.from(mark + text), little, Buffer.from(little).swap16()]) {
        expect(decodeText(bytes)).toBe(text);
      }
    }),
  );
});

test('another encoding is refused with its line', () => {
  expect(() => decodeText(Buffer.from('a\nb\ncafé\nd\n', 'latin1'))).toThrow('line 3 is not valid UTF-8');
  expect(() => decodeText(Buffer.from('a\n한').subarray(0, -1))).toThrow('line 2 is not valid UTF-8');
});
