import { expect, test } from 'vitest';
import { referencePages } from '../../../scripts/reference/pages.js';
import { selfSigned } from '../../support/http.js';

test('the reference is that of the source; "npm run generate" writes it again', async () => {
  for (const [path, text] of await referencePages(selfSigned())) await expect.soft(text).toMatchFileSnapshot(path);
});
