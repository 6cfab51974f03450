import { expect, test } from 'vitest';
import { readState } from '../../fleet/read-state.js';
import { block, format4, stateOf } from '../support/reading.js';
import { NAMES } from '../support/states.js';

function read(labels: object, marks: string[][] = []) {
  const state = stateOf(format4([block('kabang-resource_host', { ...NAMES, hostname: 'web01', labels }, marks)]));
  const place = { id: 's/a', source: 's', path: 'a', workspace: 'default', environment: null };
  const { hosts, faults } = readState({ ...state, ...place, machines: [] });
  return { labels: hosts[0]?.fields.labels, findings: faults.map(({ finding }) => finding) };
}

test.each(['db_password', 'apiToken', 'db_pass', 'password.db'])(
  'the finding for a label %s blames its name, and gives one that works',
  (name) => {
    const [finding] = read({ [name]: 'vault:secret/pay/db' }).findings;
    expect(finding?.message).toBe(`labels["${name}"]: was redacted because its name means a secret`);
    const renamed = { [/name the label (\w+)/.exec(finding!.fix)![1]!]: 'vault:secret/pay/db' };
    expect(read(renamed)).toEqual({ labels: renamed, findings: [] });
  },
);

test('the finding for a marked label does not blame its name', () => {
  expect(read({ tier: 'web' }, [['labels', 'tier']]).findings).toMatchObject([
    { message: 'labels["tier"]: is sensitive, so it was redacted', fix: expect.stringContaining('nonsensitive()') },
  ]);
});
