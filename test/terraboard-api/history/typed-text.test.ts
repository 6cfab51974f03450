import { expect, test } from 'vitest';
import { excerptsOf, typed } from '../../../terraboard-api/history/typed-text.js';

test.each([
  [
    '10.0.0.2',
    ['10.0.0.2', '10.0.0.2/32', 'http://10.0.0.2:80/', 'at 10.0.0.2.', 'a\n10.0.0.2'],
    ['10.0.0.20', '110.0.0.2', '10.0.0.2.1'],
  ],
  ['10.0.0.2:80', ['10.0.0.2:80'], ['10.0.0.2:8080']],
  ['10.0.0.0/2', ['10.0.0.0/2'], ['10.0.0.0/24']],
  ['10.0.0.', ['10.0.0.2', '10.0.0.20'], ['10a0b0c']],
  ['fd00::2', ['fd00::2', '[fd00::2]:80', 'fd00::2/64'], ['fd00::2a', 'fd00::2:1']],
  ['C:\\a "b"', ['C:\\a "b"'], ['C:a b']],
  ['a%_', ['a%_'], ['abc']],
])('%s', (text, found, passed) => {
  expect([...found, ...passed].filter((value) => typed(text).test(JSON.stringify(value)))).toEqual(found);
});

test('an excerpt is of the innermost value, around the match', () => {
  const value = { rules: [{ to: '10.0.0.20' }, { to: `${'x'.repeat(500)} 10.0.0.2 y` }] };
  expect(excerptsOf(value, typed('10.0.0.2'))).toEqual([
    { path: ['rules', 1, 'to'], before: `…${'x'.repeat(59)} `, match: '10.0.0.2', after: ' y"' },
  ]);
});
