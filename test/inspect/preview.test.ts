// The corners of a preview, on hand-made plans. test/e2e/check-plan.test.ts has those that Terraform made.
import { describe, expect, it } from 'vitest';
import { placeOfPlan } from '../../inspect/plan/planned-state.js';
import { previewPlan } from '../../inspect/plan/preview.js';
import { UNKNOWN } from '../../core/model/read-fields.js';
import type { Discovery } from '../../core/model/resources.js';
import { discoveryOf, discoveryState, machine, type Declared } from '../support/catalog.js';
import { application, group, host } from '../support/states.js';

const api = application();
const web = (fields = {}, more = {}) => host('web01', { ip: '10.0.0.1', ...fields }, more);
const resources = (instances: Declared[]) => discoveryState('s/own', instances).resources;
const codes = (findings: readonly { code: string }[]) => findings.map(({ code }) => code);

function preview(before: Declared[], after: Declared[], others: Declared[] = [], more: Partial<Discovery> = {}) {
  const fleet = discoveryOf({ 's/own': before, 's/other': others }, more);
  const plan = { before: resources(before), after: resources(after) };
  return previewPlan(fleet, plan, placeOfPlan(fleet.states, plan, 's/own')!);
}

describe('only what is new counts', () => {
  const orphan = (more = {}) => web({ application: 'gone' }, more);

  it('passes over an old error, even if its resource moves', () => {
    expect(preview([orphan()], [orphan({ module: 'module.m' })])).toMatchObject({
      findings: [],
      resolved: [],
      hosts: { changed: [] },
    });
  });

  it('passes over an old contest whose wording changes', () => {
    expect(preview([api, web()], [api, web({ ip: '10.0.0.3' })], [web({ ip: '10.0.0.2' })]).findings).toEqual([]);
  });

  it('sees a second fault of the same kind', () => {
    const bad = (fields: object) => [application({ ports: ['0'], ...fields }), web()];
    expect(preview(bad({}), bad({ accounts: ['a,b'] })).findings).toMatchObject([
      { message: expect.stringContaining('accounts[0]') },
    ]);
    expect(codes(preview([orphan()], [orphan(), orphan({ name: 'twin' })]).findings)).toEqual(['application-missing']);
  });

  it('warns that an application will be held for hosts elsewhere, and not if its own go with it', () => {
    const { findings, hosts } = preview([api], [], [web()]);
    expect([codes(findings), hosts.changed]).toEqual([['application-removed'], []]);
    expect(preview([api, web()], []).findings).toEqual([]);
  });

  it('lists what it resolves', () => {
    expect(codes(preview([web()], [api, web()]).resolved)).toEqual(['application-missing']);
  });
});

it("shows a group's change on each of its hosts", () => {
  const fleet = (heap: unknown) => [group('web', { vars: { heap, kept: 1 } })];
  const changed = (heap: unknown) => preview(fleet(1), fleet(heap), [api, web({ groups: ['web'] })]).hosts.changed;
  expect(changed(2)).toMatchObject([
    { changes: [{ field: 'vars', keys: [{ key: 'heap@web', before: '1', after: '2' }] }] },
  ]);
  expect(changed(UNKNOWN)).toEqual([]);
});

describe('unknown values', () => {
  it('lose nothing that is there now', () => {
    const open = [application({ metrics: UNKNOWN, accounts: [UNKNOWN] }), web({ hostname: UNKNOWN, ip: UNKNOWN })];
    expect(preview([application({ accounts: ['nginx'] }), web()], open)).toMatchObject({
      hosts: {
        gained: [],
        lost: [],
        changed: [{ changes: [{ field: 'ip', before: '10.0.0.1', after: '(known after apply)' }] }],
      },
      targets: { gained: [], lost: [] },
      groups: { members: [] },
      findings: [],
      unknown: [{ fields: ['accounts', 'metrics'] }, { fields: ['hostname', 'ip'] }],
    });
  });

  it('keep new hosts apart, and show as unknown', () => {
    const open = (name: string) => web({ hostname: UNKNOWN, ip: UNKNOWN, application: name }, { name });
    const result = preview([], [api, application({ application: 'b' }), open('api'), open('b')]);
    const unknown = { hostname: '(known after apply)', ip: '(known after apply)' };
    expect(result).toMatchObject({ hosts: { gained: [unknown, unknown] }, findings: [] });
    expect(JSON.stringify(result)).not.toMatch(/invalid|dead/);
  });

  it('give one new machine one address for all its applications', () => {
    const agent = web({ ip: UNKNOWN, application: 'agent' }, { name: 'agent' });
    expect(preview([], [api, application({ application: 'agent' }), web({ ip: UNKNOWN }), agent]).findings).toEqual([]);
  });

  it("do not hide a claim on another state's hostname", () => {
    expect(codes(preview([api], [api, web({ ip: UNKNOWN })], [web()]).findings)).toEqual([
      'host-conflict',
      'host-conflict',
    ]);
  });

  it('only may put a replaced machine at odds with a state that shares it', () => {
    const { findings, uncertain } = preview([api, web()], [api, web({ ip: UNKNOWN })], [web()]);
    expect([findings, codes(uncertain)]).toEqual([[], ['host-conflict', 'host-conflict']]);
  });

  it('excuse only the join that depends on them', () => {
    const orphan = host('db01', { ip: '::1', application: 'db' });
    const { findings, uncertain } = preview(
      [],
      [web({ environment: UNKNOWN }), orphan],
      [application({ environment: 'prod' })],
    );
    expect([findings, uncertain]).toMatchObject([
      [{ address: 'kabang-resource_host.db01' }],
      [{ address: 'kabang-resource_host.web01' }],
    ]);
  });
});

describe('machines', () => {
  const vm = (attributes: object) => ({
    type: 'aws_instance',
    name: 'vm',
    attributes: { id: UNKNOWN, private_ip: UNKNOWN, ...attributes },
  });

  it('warns of a new one that no host can declare', () => {
    expect(codes(preview([], [vm({})]).findings)).toEqual(['machine-undeclared']);
    expect(preview([], [vm({}), api, web({ ip: UNKNOWN })])).toMatchObject({
      findings: [],
      uncertain: [{ code: 'machine-undeclared' }],
    });
  });

  it('keeps an adopted one that is replaced, or of a type that only the server knows', () => {
    const machines = [machine('vm', { ips: ['10.0.0.1'] }), machine('odd', { address: 'odd_vm.a' }), machine('gone')];
    const states = [discoveryState('s/own', [], { machines })];
    const { hosts } = preview([], [vm({}), { type: 'odd_vm', name: 'a', attributes: {} }], [], {
      states,
      adopt_machines: true,
    });
    expect(hosts).toMatchObject({ gained: [], lost: [{ hostname: 'gone' }], changed: [] });
  });
});

describe('the state of a plan', () => {
  const states = [discoveryState('prod/a', [api], { environment: 'prod' }), discoveryState('lab/a', [])];
  const first = { before: [], after: resources([api]) };

  it.each([
    ['prod/b', 'prod'],
    ['lab/terraform.tfstate.d/qa/terraform.tfstate', 'qa'],
    ['lab/b', null],
  ])('may be new: %s has the environment %s', (id, environment) => {
    expect(placeOfPlan(states, first, id)).toMatchObject({
      state: { environment },
      notes: [expect.stringContaining('new state')],
    });
  });

  it('must exist if the plan starts from declarations, and is doubted if it declares others', () => {
    const later = { before: resources([api]), after: [] };
    expect([placeOfPlan(states, later, 'prod/b'), placeOfPlan(states, first, 'no-source')]).toEqual([
      undefined,
      undefined,
    ]);
    expect(placeOfPlan(states, later, 'prod/a')!.notes).toEqual([]);
    expect(placeOfPlan(states, later, 'lab/a')!.notes).toEqual([expect.stringContaining('for another state')]);
  });
});

describe('automations', () => {
  const base = { name: 'base', hosts: {}, address: 'ip', fields: ['accounts'], max_due: 1, paused: null };
  function runs(before: Declared[], after: Declared[], more = {}) {
    const fleet = discoveryOf({ 's/own': before });
    const plan = { before: resources(before), after: resources(after) };
    return previewPlan(fleet, plan, placeOfPlan(fleet.states, plan, 's/own')!, undefined, [{ ...base, ...more }])
      .automations;
  }

  it('may run on a host whose machine, or a watched field, is known only after the apply', () => {
    const open = [application({ accounts: UNKNOWN, description: UNKNOWN }), web({ instance_id: UNKNOWN })];
    const uncertain = [{ hostname: 'web01', reason: 'if the apply changes its instance_id or accounts' }];
    expect(runs([api, web({ instance_id: 'i-1' })], open)).toMatchObject([{ hosts: [], uncertain }]);
    expect(runs([api, web()], open, { hosts: { zone: ['other'] } })).toEqual([]);
    expect(runs([api, web()], [application({ description: UNKNOWN }), web()])).toEqual([]);
  });

  it('tell of what would keep them from running', () => {
    const added = [api, web({ status: 'maintenance' }), web({ hostname: UNKNOWN, ip: UNKNOWN }, { name: 'next' })];
    const hosts = [{ hostname: '(known after apply)' }, { reason: expect.stringMatching(/it will wait.*maintenance/) }];
    expect(runs([api], added)).toMatchObject([{ hosts, uncertain: [], pauses: true }]);
  });
});
