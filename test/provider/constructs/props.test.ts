import { expect, test } from 'vitest';
import { FIELD_PROPS } from '../../../scripts/field-props.js';

test('the props are those of the schema; "npm run generate" writes them again', async () => {
  await expect(FIELD_PROPS).toMatchFileSnapshot('../../../provider/constructs/field-props.ts');
});
