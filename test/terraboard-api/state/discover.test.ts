import { describe, expect, test } from 'vitest';
import { readDeclaration } from '../../../core/model/carriers.js';
import { discover } from '../../../terraboard-api/state/discover.js';
import { ExactNumber, stringifyExact } from '../../../terraboard-api/state/json.js';
import { stateFixture } from '../../support/files.js';
import { resourceOf, stateOf } from '../../support/reading.js';
import { NAMES } from '../../support/states.js';

const name = 'web';

describe('declarations', () => {
  test('only they are kept', () => {
    const { resources } = discover(stateOf(stateFixture('declarations.tfstate')).resources);
    expect(resources.map((resource) => readDeclaration(resource)?.kind)).toEqual(['application', 'host', 'host']);
  });

  test('they become plain JSON without copies or wrappers, and the input is untouched', () => {
    const fields = { kabang_resource: 'host', ...NAMES, hostname: name };
    const input = { value: { ...fields, instance_id: new ExactNumber('9007199254740993') }, type: ['map', 'string'] };
    const given = [
      resourceOf('terraform_data', { id: '1', input, output: input }),
      resourceOf('null_resource', { id: '2', triggers: fields }),
      resourceOf('null_resource', { triggers: fields }, { mode: 'data' }),
    ];
    const before = stringifyExact(given);
    expect(discover(given).resources.map(({ attributes }) => attributes)).toStrictEqual([
      { input: { ...fields, instance_id: '9007199254740993' } },
      { triggers: fields },
    ]);
    expect(stringifyExact(given)).toBe(before);
  });
});
