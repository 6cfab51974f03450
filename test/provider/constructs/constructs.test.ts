import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { provider as nullProvider, resource as nullResource } from '@cdktf/provider-null';
import type { TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import { describe, expect, test } from 'vitest';
import { PROVIDER_NAME, PROVIDER_SOURCE } from '../../../provider/address.js';
import { CARRIERS, LIBRARIES, synthesise, type Library } from '../../support/constructs.js';
import { NAMES } from '../../support/states.js';

function synthesiseStack(library: Library, build: (stack: TerraformStack) => unknown) {
  const stacks = synthesise(library, 'json', (app) => build(new library.TerraformStack(app, 'prod')));
  return JSON.parse(readFileSync(join(stacks, 'prod/cdk.tf.json'), 'utf8'));
}

function addresses(config: any) {
  return Object.entries(config.resource).flatMap(([type, named]) =>
    Object.keys(named as object).map((name) => `${type}.${name}`),
  );
}

describe.each(Object.entries(LIBRARIES))('%s', (_name, library) => {
  const { Application, Host, setDefaultCarrier, TerraformIterator, TerraformVariable, Token } = library;
  const synth = (build: (stack: TerraformStack) => unknown) => synthesiseStack(library, build);

  describe('addresses', () => {
    // Users' states hold these. If one changes, every declaration is destroyed and made again.
    test.each([
      ['null_resource', 'null_resource', 'null_resource'],
      ['terraform_data', 'terraform_data', 'terraform_data'],
      ['provider', 'kabang-resource_application', 'kabang-resource_host'],
    ] as const)('on %s never change', (carrier, application, host) => {
      const config = synth((stack) => {
        new Application(stack, 'api', { ...NAMES, carrier }).addHost('web01', { hostname: 'web01' });
        new Host(stack, 'web02', { ...NAMES, hostname: 'web02', carrier });
      });
      expect(addresses(config)).toEqual([`${application}.api`, `${host}.api_web01_DCA9B6B0`, `${host}.web02`]);
    });

    test('must differ, and be ones that Terraform takes', () => {
      const hosts = (ids: string[]) => () =>
        synth((stack) => ids.map((id) => new Host(stack, id, { ...NAMES, hostname: 'web' })));
      expect(hosts(['web-1.1', 'web-11'])).toThrow('prod/web-1.1 and prod/web-11 would share the address');
      expect(hosts(['결제'])).toThrow('prod/결제 would have the address "terraform_data."');
      expect(hosts(['10.0.0.1'])).toThrow('Start its id with an ASCII letter');
    });

    test('can be overridden on the resource', () => {
      const config = synth((stack) => new Application(stack, '결제', NAMES).resource.overrideLogicalId('pay'));
      expect(addresses(config)).toEqual(['terraform_data.pay']);
    });
  });

  describe('checks', () => {
    test.each(CARRIERS)('on %s name every bad literal with its construct', (carrier) => {
      const run = () =>
        synth((stack) => {
          const token = new TerraformVariable(stack, 'x', {}).stringValue;
          const application = new Application(stack, 'api', {
            ...NAMES,
            carrier,
            ports: [token, '0'],
            metrics: { [token]: 70000 },
            scrape: { app: { path: 'metrics' } },
            vars: { ansible_ssh_common_args: token },
            groups: ['_meta'],
          });
          application.addHost('web', { hostname: 'all', ip: '10.0.0', instanceId: 'i-1' } as never);
        });
      for (const message of [
        '[prod/api] ports[1]: "0" is not PORT',
        '70000 is not a port from 1 to 65535',
        '[prod/api] scrape["app"]["path"]: "metrics" must start with "/"',
        '[prod/api] vars["ansible_ssh_common_args"]: is a setting of Ansible that a state may not make',
        '[prod/api] groups[0]: "_meta" is a name that Ansible reserves',
        '[prod/api/web] hostname: "all" is a name that Ansible reserves',
        '[prod/api/web] ip: "10.0.0" is not an IPv4 or IPv6 address',
        '[prod/api/web] instanceId: is not a field; write instance_id',
      ]) {
        expect(run).toThrow(message);
      }
    });

    test('hold scrape to the keys of metrics only when both are known', () => {
      const declare = (metrics: (token: string) => Record<string, number>) => () =>
        synth((stack) => {
          const token = new TerraformVariable(stack, 'x', {}).stringValue;
          new Application(stack, 'api', { ...NAMES, metrics: metrics(token), scrape: { app: { job: 'j' } } });
        });
      expect(declare((token) => ({ other: Token.asNumber(token) }))).toThrow('scrape["app"]: is not a key of metrics');
      expect(declare((token) => ({ [token]: 1, [`${token}2`]: 2 }))).not.toThrow();
      expect(declare((token) => ({ ...Token.asNumberMap(token), other: 1 }))).not.toThrow();
    });

    test('miss no required field', () => {
      expect(() => synth((stack) => new Host(stack, 'web', NAMES as never))).toThrow(
        '[prod/web] hostname: is required',
      );
    });
  });

  describe('the carrier', () => {
    test('is terraform_data unless one is chosen', () => {
      const config = synth((stack) => new Application(stack, 'api', NAMES).addHost('web', { hostname: 'web' }));
      expect(Object.keys(config.resource)).toEqual(['terraform_data']);
    });

    test("is the declaration's own, else that of the nearest scope with one", () => {
      synth((stack) => {
        new library.LocalBackend(stack, {});
        setDefaultCarrier(stack.node.root, 'provider');
        const inner = new Construct(stack, 'inner');
        setDefaultCarrier(inner, 'terraform_data');
        const own = new Application(inner, 'own', { ...NAMES, carrier: 'null_resource' });
        expect(new Application(stack, 'outer', NAMES).carrier).toBe('provider');
        expect(new Application(inner, 'plain', NAMES).carrier).toBe('terraform_data');
        expect(own.addHost('a', { hostname: 'a' }).carrier).toBe('null_resource');
        expect(own.addHost('b', { hostname: 'b', carrier: 'provider' }).carrier).toBe('provider');
      });
    });

    test('is refused when misspelt or set too late', () => {
      synth((stack) => {
        expect(() => setDefaultCarrier(stack, 'null' as never)).toThrow('[prod] carrier: "null" is not one of');
        new Application(stack, 'api', NAMES);
        expect(() => setDefaultCarrier(stack, 'provider')).toThrow('[prod/api] already has its carrier');
      });
    });
  });

  describe('providers', () => {
    class OwnProvider extends library.TerraformProvider {
      constructor(scope: Construct, name: string) {
        super(scope, `own-${name}`, {
          terraformResourceType: name,
          terraformProviderSource: `example.test/own/${name}`,
          terraformGeneratorMetadata: { providerName: name, providerVersionConstraint: '= 3.1.0' },
        });
      }
    }

    function declareOnAll(stack: TerraformStack) {
      for (const carrier of CARRIERS) {
        new Application(stack, `on_${carrier}`, { ...NAMES, carrier }).addHost('web', { hostname: 'web' });
      }
    }

    test('are added once, with room for newer versions', () => {
      const config = synth(declareOnAll);
      expect(config.provider).toEqual({ null: [{}], [PROVIDER_NAME]: [{}] });
      expect(config.terraform.required_providers).toEqual({
        null: { source: expect.stringMatching(/^(hashicorp\/)?null$/), version: '~> 3.0' },
        [PROVIDER_NAME]: { source: PROVIDER_SOURCE },
      });
    });

    test('are not added for terraform_data', () => {
      const config = synth((stack) => new Application(stack, 'api', { ...NAMES, carrier: 'terraform_data' }));
      expect(config.provider).toBeUndefined();
    });

    test.each(['before', 'after'])("are the user's own if made %s the declarations", (when) => {
      const config = synth((stack) => {
        if (when === 'after') declareOnAll(stack);
        for (const name of ['null', PROVIDER_NAME]) new OwnProvider(new Construct(stack, name), name);
        if (when === 'before') declareOnAll(stack);
      });
      expect(config.provider).toEqual({ null: [{}], [PROVIDER_NAME]: [{}] });
      expect(config.terraform.required_providers).toEqual({
        null: { source: 'example.test/own/null', version: '= 3.1.0' },
        [PROVIDER_NAME]: { source: `example.test/own/${PROVIDER_NAME}`, version: '= 3.1.0' },
      });
    });

    test('keep a version that the stack overrides', () => {
      const config = synth((stack) => {
        stack.addOverride('terraform.required_providers.null.version', '3.2.1');
        declareOnAll(stack);
      });
      expect(config.terraform.required_providers.null.version).toBe('3.2.1');
    });
  });

  describe('addHost', () => {
    test("gives the application's names, and its environment and zone unless the host has its own", () => {
      const config = synth((stack) => {
        const application = new Application(stack, 'api', { ...NAMES, environment: 'prod', zone: 'a', keys: ['k'] });
        const lifecycle = { createBeforeDestroy: true };
        const host = application.addHost('web', { hostname: 'web', zone: 'b', lifecycle, dependsOn: [application] });
        host.resource.overrideLogicalId('web');
      });
      expect(config.resource.terraform_data.web).toEqual({
        '//': expect.anything(),
        depends_on: ['terraform_data.api'],
        lifecycle: { create_before_destroy: true },
        input: { kabang_resource: 'host', ...NAMES, environment: 'prod', zone: 'b', hostname: 'web' },
      });
    });

    test('refuses the names of another application, which a spread brings past the type checker', () => {
      synth((stack) => {
        const application = new Application(stack, 'api', NAMES);
        const [same, other] = [NAMES, { ...NAMES, service: 'other' }];
        application.addHost('a', { ...same, hostname: 'a' });
        expect(() => application.addHost('b', { ...other, hostname: 'b' })).toThrow(
          'addHost gives a host this service',
        );
      });
    });

    test('repeats with a repeated application, and refuses to repeat differently', () => {
      const config = synth((stack) => {
        const forEach = TerraformIterator.fromList(['a', 'b']);
        const application = new Application(stack, 'api', { ...NAMES, application: forEach.value, forEach });
        application.addHost('web', { hostname: `${forEach.key}-01` }).resource.overrideLogicalId('web');
        expect(() => application.addHost('more', { hostname: 'x', count: 2 })).toThrow('[prod/api] has a count or');
      });
      expect(config.resource.terraform_data.web).toMatchObject({
        for_each: config.resource.terraform_data.api.for_each,
        input: { application: '${each.value}', hostname: '${"${each.key}-01"}' },
      });
    });
  });

  test('an expression written by hand is one only inside a token', () => {
    const config = synth((stack) => {
      const zone = Token.asString(Token.asAny('${var.a}-${var.b}'));
      new Application(stack, 'api', { ...NAMES, zone, deployment: '${var.a}', keys: Token.asList('${local.keys}') });
    });
    expect(config.resource.terraform_data.api.input).toMatchObject({
      zone: '${"${var.a}-${var.b}"}',
      deployment: '${"\\u0024{var.a}"}',
      keys: '${local.keys}',
    });
  });
});

test("cdktf uses the prebuilt null binding, and lifts the pin of the user's own", () => {
  const config = synthesiseStack(LIBRARIES.cdktf, (stack) => {
    expect(
      new LIBRARIES.cdktf.Application(stack, 'api', { ...NAMES, carrier: 'null_resource' }).resource,
    ).toBeInstanceOf(nullResource.Resource);
    new nullProvider.NullProvider(stack, 'null');
  });
  expect(config.provider).toEqual({ null: [{}] });
  expect(config.terraform.required_providers.null.version).toBe('~> 3.0');
});

test.each([
  ['cdktf', 'cdktn'],
  ['cdktn', 'cdktf'],
] as const)('kabang/%s refuses a stack of %s', (entry, other) => {
  const declare = (stack: TerraformStack) => new LIBRARIES[entry].Application(stack, 'api', NAMES);
  expect(() => synthesiseStack(LIBRARIES[other], declare)).toThrow('[prod/api] is in a stack of another library');
});
