import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { UNKNOWN } from '../../../core/model/read-fields.js';
import { Refusal } from '../../../provider/plugin/diagnostics.js';
import { apply, importById, move, plan, upgrade, validate } from '../../../provider/plugin/lifecycle.js';
import { NAMES } from '../../support/states.js';

const HOST = { ...NAMES, hostname: 'web01' };
const ID = 'shop/web/api/web01';

function detailsOf(refused: () => unknown) {
  try {
    refused();
  } catch (error) {
    if (error instanceof Refusal) return error.diagnostics.map(({ detail }) => detail);
    throw error;
  }
  return [];
}

describe('validation', () => {
  it('passes over unknown values at any depth', () => {
    const config = {
      ...NAMES,
      project: UNKNOWN,
      ports: [UNKNOWN],
      metrics: { a: UNKNOWN },
      scrape: { a: { path: UNKNOWN } },
    };
    expect(validate('application', config)).toBeUndefined();
    expect(validate('application', { ...NAMES, metrics: UNKNOWN, scrape: { a: { job: 'j' } } })).toBe('shop/web/api');
  });

  it('says the same whatever the bad value is, so it repeats no secret', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary', maxLength: 200, size: 'max' }), fc.double({ max: 0 }), (text, port) => {
        const secret = `s3cret,/ ${text}`;
        const application = {
          ...NAMES,
          project: secret,
          accounts: [secret],
          ports: [secret],
          metrics: { a: port, b: secret },
        };
        expect(
          detailsOf(() => validate('application', { ...application, scrape: { a: { path: secret, scheme: secret } } })),
        ).toEqual([
          'project must not contain "/".',
          'accounts[0] must not contain a comma; write one item for each.',
          'ports[0] is not PORT[/tcp|/udp][:name] with a port from 1 to 65535.',
          'metrics["a"] is not a port from 1 to 65535.',
          'metrics["b"] is not a port from 1 to 65535.',
          'scrape["a"]["path"] must start with "/".',
          'scrape["a"]["scheme"] is not one of http, https.',
        ]);
        const host = detailsOf(() => validate('host', { ...NAMES, hostname: secret, ip: secret, status: secret }));
        expect(host.map((detail) => detail.split(' ', 2).join(' '))).toEqual(['hostname may', 'ip is', 'status is']);
        expect(host.join()).not.toContain('s3cret');
      }),
    );
  });
});

describe('the id', () => {
  it('is planned only where it stays the same', () => {
    const prior = { ...HOST, id: ID };
    expect(plan('host', undefined, HOST).id).toBe(UNKNOWN);
    expect(plan('host', prior, { ...prior, ip: UNKNOWN }).id).toBe(ID);
    expect(plan('host', prior, { ...prior, hostname: 'web02' }).id).toBe(UNKNOWN);
    expect(plan('host', prior, { ...prior, hostname: UNKNOWN }).id).toBe(UNKNOWN);
  });

  it('is normalised, while the values stay as they were written', () => {
    expect(apply('host', { ...HOST, project: ' shop ', id: UNKNOWN })).toEqual({ ...HOST, project: ' shop ', id: ID });
  });

  it('imports as the resource that has it', () => {
    const name = fc.string({ unit: 'grapheme' }).map((text) => `x${text.replaceAll('/', '')}`);
    fc.assert(
      fc.property(name, name, name, (project, service, application) => {
        const id = validate('host', { project, service, application, hostname: 'Web01' })!;
        const imported = importById('host', id);
        expect([imported.id, validate('host', imported)]).toEqual([id, id]);
      }),
    );
  });

  it.each([
    ['shop/web/api', ''],
    ['shop/web/api/web01/more', ''],
    ['shop//api/web01', ' service is required.'],
    ['shop/web/api/all', ' hostname is a name that Ansible reserves.'],
  ])('%s does not import as a host', (id, cause) => {
    const form = 'The id of a kabang-resource_host is project/service/application/hostname.';
    expect(detailsOf(() => importById('host', id))).toEqual([form + cause]);
  });
});

it('reads a state from before an attribute was added or removed', () => {
  const empty = {
    environment: null,
    zone: null,
    labels: null,
    vars: null,
    groups: null,
    ip: null,
    status: null,
    instance_id: null,
  };
  expect(upgrade('host', { ...HOST, id: ID, retired: 'x' })).toEqual({ ...HOST, id: ID, ...empty });
});

describe('a move is refused', () => {
  it.each([
    ['null_resource', { triggers: { always: 'now' } }],
    ['terraform_data', { input: { value: { ...NAMES, kabang_resource: 'application' } } }],
    ['aws_instance', HOST],
  ])('from a %s that declares no host', (type, attributes) => {
    expect(() => move('host', type, attributes)).toThrow('does not declare a Kabang host');
  });

  it('from a declaration that has no valid name', () => {
    const triggers = { ...NAMES, kabang_resource: 'host' };
    expect(() => move('host', 'null_resource', { triggers })).toThrow(
      'hostname is required. Correct and apply it first',
    );
  });
});
