import { expect, it } from 'vitest';
import { incompleteText } from '../../fleet/phrases.js';

it.each([
  [['lab/*'], 'no state has been found in the source lab'],
  [['s/a', 's/b'], 's/a and s/b could not yet be read unlocked'],
  [['lab/*', 's/a'], 'no state has been found in the source lab, and s/a could not yet be read unlocked'],
])('says why a fleet with %j is incomplete', (incomplete, text) => {
  expect(incompleteText(incomplete)).toBe(text);
});
