import { join } from 'node:path';
import { expect, it } from 'vitest';
import { loadServeConfig } from '../../server/config/serve.js';
import { tempFolder } from '../support/files.js';

function load(...given: object[]) {
  const automations = given.map((each, at) => ({ name: `a${at}`, playbook: { path: 'site.yml' }, ...each }));
  const folder = tempFolder({ 'k.yaml': JSON.stringify({ automations }) });
  return loadServeConfig({ config: join(folder, 'k.yaml') }, [folder], {}).automations;
}

it('waits for all that an earlier automation waits for, and ignores description and status', () => {
  const [, , last] = load(
    {},
    { after: 'a0' },
    { after: 'a1', playbook: { path: 'x', args: ['-b', '-e', 'l=1', '--become'] } },
  );
  expect(last!.after).toEqual(['a0', 'a1']);
  expect(['accounts', 'description', 'status'].map((field) => last!.fields.includes(field))).toEqual([
    true,
    false,
    false,
  ]);
});

it.each([
  [{ hosts: { enviroment: 'prod' } }, /hosts.enviroment.* is not a parameter/],
  [{ hosts: { environment: [] } }, /at least one/],
  [{ hosts: { environment: null } }, /hosts.environment/],
  [{ hosts: null }, /hosts/],
  [{ fields: ['acounts'] }, /fields/],
  [{ after: 'a0' }, /listed before this one/],
  [{ playbook: undefined }, /exactly one of/],
  ...['-l', '-vCb', '--limit=all', '--che', '--inventory', '-ihosts'].map(
    (argument) => [{ playbook: { path: 'x', args: [argument] } }, /Kabang chooses the hosts/] as const,
  ),
])('refuses %j', (automation, message) => {
  expect(() => load(automation)).toThrow(message);
});
