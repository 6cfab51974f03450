import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkJson, MAX_DEPTH } from '../../../terraboard-api/state/json-scan.js';
import { ExactNumber, parseExact, stringifyExact } from '../../../terraboard-api/state/json.js';

function accepts(parse: (text: string) => unknown, text: string) {
  try {
    parse(text);
    return true;
  } catch {
    return false;
  }
}

test('long numbers keep their digits wherever they stand', () => {
  const literal = fc.stringMatching(/^-?[1-9]\d{15,40}(?:\.\d{0,40}[1-9])?$/);
  fc.assert(
    fc.property(literal, fc.string(), (number, padding) => {
      const text = `{"a":${JSON.stringify(padding)},"b":[${number}]}`;
      expect(stringifyExact(parseExact(text))).toBe(text);
      expect(stringifyExact(parseExact(number))).toBe(number);
    }),
  );
  expect(stringifyExact(parseExact('[1e999]'))).toBe('[1e999]');
});

test('only a number that a double cannot hold becomes an object', () => {
  expect(parseExact('[9007199254740991,9007199254740993,0.1,"9007199254740993"]')).toStrictEqual([
    9007199254740991,
    new ExactNumber('9007199254740993'),
    0.1,
    '9007199254740993',
  ]);
  expect(JSON.stringify(parseExact('[9007199254740993]'))).toBe('["9007199254740993"]');
});

test('odd keys behave as in JSON.parse, also beside a long number', () => {
  const value = parseExact('{"__proto__":{"n":9007199254740993},"a":1,"a":2,"x":{"digits":"1"}}');
  expect(Object.getPrototypeOf(value)).toBe(Object.prototype);
  expect(stringifyExact(value)).toBe('{"__proto__":{"n":9007199254740993},"a":2,"x":{"digits":"1"}}');
});

test('the scan accepts exactly what JSON.parse does', () => {
  const junk = fc.constantFrom('', ...Array.from('"\\,:{}[]-.e0u \n\t\0'));
  fc.assert(
    fc.property(fc.json({ stringUnit: 'binary' }), fc.nat(), fc.nat(1), junk, (json, position, cut, insert) => {
      expect(stringifyExact(parseExact(json))).toBe(JSON.stringify(JSON.parse(json)));
      const at = position % json.length;
      const damaged = json.slice(0, at) + insert + json.slice(at + cut);
      expect(accepts(checkJson, damaged)).toBe(accepts(JSON.parse, damaged));
    }),
    { numRuns: 1000 },
  );
});

test('every prefix of a document is called cut off', () => {
  const text = '{"a": [true, false, null, -1.5e+3, "x\\u00e9\\n"]}';
  for (let length = 0; length < text.length; length++) {
    expect(() => parseExact(text.slice(0, length))).toThrow(/^the JSON is cut off at line 1, column \d+$/);
  }
});

test('a fault is placed, not quoted', () => {
  expect(() => parseExact('{\n "password": hunter2\n}')).toThrow(/^the JSON is malformed at line 2, column 14$/);
  expect(() => parseExact('{}\n{}')).toThrow('there is more after the JSON, at line 2, column 1');
});

test('depth is limited', () => {
  const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
  expect(stringifyExact(parseExact(nested(MAX_DEPTH)))).toBe(nested(MAX_DEPTH));
  for (const depth of [MAX_DEPTH + 1, 100_000, 10_000_000]) {
    expect(() => parseExact(nested(depth))).toThrow('nested more than 200 deep');
  }
});
