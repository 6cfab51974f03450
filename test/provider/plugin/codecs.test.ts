import { encode, ExtData } from '@msgpack/msgpack';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { UNKNOWN } from '../../../core/model/read-fields.js';
import { createCertificate } from '../../../provider/plugin/certificate.js';
import { encodeMessage, Message } from '../../../provider/plugin/protobuf.js';
import { decodeValue, encodeValue } from '../../../provider/plugin/values.js';

const awkward = fc.constantFrom('__proto__', 'constructor', '', '.', `\uFEFF${'long '.repeat(60)}`, '한글 😀');
const text = fc.oneof(fc.string({ unit: 'binary' }), awkward);

describe('values', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(text, fc.integer(), fc.constantFrom(null, true, 1.5, UNKNOWN)),
      fc.array(tie('value')),
      fc.array(fc.tuple(text, tie('value'))).map((entries) => Object.fromEntries(entries)),
    ),
  }));
  const show = (shown: unknown) => JSON.stringify(shown, (_key, item) => (item === UNKNOWN ? { unknown: true } : item));

  it('come back exactly as they went', () => {
    fc.assert(fc.property(value, (sent) => show(decodeValue(encodeValue(sent))) === show(sent)));
  });

  it('read every kind of unknown, and write the plain one', () => {
    const refined = new ExtData(12, encode({ 1: false }));
    expect(decodeValue(encode({ a: [refined, new ExtData(0, Uint8Array.of(0))] }))).toEqual({ a: [UNKNOWN, UNKNOWN] });
    expect([...encodeValue(UNKNOWN)]).toEqual([0xd4, 0, 0]);
  });
});

describe('protobuf', () => {
  it('writes the standard encoding, a zero included', () => {
    const encoded = encodeMessage({ 1: 150, 2: 'hi', 3: [0, true], 4: [], 5: encodeMessage({}) });
    expect(Buffer.from(encoded).toString('hex')).toBe('089601' + '12026869' + '18001801' + '2a00');
  });

  it('reads its fields past those that it does not know', () => {
    fc.assert(
      fc.property(text, fc.uint8Array(), fc.maxSafeNat(), (name, bytes, number) => {
        const read = new Message(encodeMessage({ 1: name, 2: number, 3: encodeMessage({ 1: bytes }), 900: 'later' }));
        expect([read.text(1), [...read.message(3).bytes(1)], read.text(4)]).toEqual([name, [...bytes], '']);
      }),
    );
  });
});

it('makes a valid certificate with a new key, whatever the length of the signature', () => {
  const certificates = Array.from({ length: 100 }, () => createCertificate().certificate);
  for (const certificate of certificates) {
    expect(certificate.verify(certificate.publicKey)).toBe(true);
    expect(certificate.subjectAltName).toBe('DNS:localhost');
  }
  expect(new Set(certificates.map(({ publicKey }) => publicKey.export({ format: 'jwk' }).x)).size).toBe(100);
});
