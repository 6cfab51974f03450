import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { carriedBy } from '../../../core/model/carriers.js';
import { UNKNOWN } from '../../../core/model/read-fields.js';
import type { Resource } from '../../../core/model/resources.js';
import { discover } from '../../../terraboard-api/state/discover.js';
import { readPlan } from '../../../terraboard-api/state/plan.js';
import { createRedactor } from '../../../terraboard-api/state/redact.js';
import { describeWith } from '../../support/programs.js';
import { documentOf, stateOf } from '../../support/reading.js';
import { CLIS, terraformWorkspace } from '../../support/terraform.js';

const redactor = createRedactor();
const read = (text: string) => readPlan(Buffer.from(text), { redactor });

// Every secret starts with "zz". Those under 6 characters are out of the copy rule's reach.
const MODULE = `
variable "code" { sensitive = true }
variable "unused" {
  sensitive = true
  default   = "zz1"
}
resource "terraform_data" "inner" { input = { code = var.code } }`;

const configuration = (step: number) => `
variable "long" {
  sensitive = true
  default   = "zz-long-secret-${step}"
}
variable "short" {
  sensitive = true
  default   = "zz2${step}"
}
variable "db_password" { default = "zz3" }
locals { host = { kabang_resource = "host", project = "shop", service = "web", application = "api" } }

module "child" {
  source = "./child"
  code   = "zz4"
}
resource "terraform_data" "vm" {
  input            = { short = var.short, copy = nonsensitive(var.long), password = var.db_password }
  triggers_replace = ${step}
}
resource "terraform_data" "constants" {
  input = { url = "pg://u:zz5@db", env = [{ name = "API_TOKEN", value = "zz6" }], plain = "kept" }
  provisioner "local-exec" { command = "true zz7" }
}
resource "terraform_data" "keyed" { for_each = toset([nonsensitive(var.long)]) }
resource "terraform_data" "host" {
  for_each = toset(["web01", "web0${step + 1}"])
  input    = merge(local.host, { hostname = each.key, instance_id = terraform_data.vm.id, keys = ["a", terraform_data.vm.id] })
}
resource "terraform_data" "hidden" { input = sensitive(merge(local.host, { hostname = "zz8" })) }
resource "terraform_data" "opaque" {
  input = jsondecode(jsonencode(merge(local.host, { hostname = "web09", instance_id = terraform_data.vm.id })))
}
resource "terraform_data" "${step === 1 ? 'old' : 'new'}_name" {}
${step === 1 ? '' : 'moved {\n from = terraform_data.old_name\n to = terraform_data.new_name\n}'}
output "pin" {
  sensitive = true
  value     = "zz9${step}"
}
output "long" {
  sensitive = true
  value     = var.long
}
output "previous" {
  sensitive = true
  value     = "zz-long-secret-1"
}
check "failing" {
  assert {
    condition     = var.db_password == ""
    error_message = "It is \${var.db_password}."
  }
}`;

describeWith([...CLIS], 'plans made by the real programs', () => {
  describe.each(CLIS)('%s', (cli) => {
    const made = { plan: '', state: '', shown: '' };
    const fieldsAt = (resources: Resource[], name: string) =>
      carriedBy(resources.find(({ address }) => address === `terraform_data.${name}`)!)?.values;

    function reading() {
      const result = read(made.plan);
      if (result.kind !== 'plan') throw new Error(result.reason);
      return result;
    }

    beforeAll(async () => {
      const workspace = await terraformWorkspace(cli, { 'main.tf': configuration(1), 'child/main.tf': MODULE });
      await workspace.apply();
      made.state = JSON.stringify(workspace.state());
      made.shown = await workspace.succeed(['show', '-json']);
      workspace.write({ 'main.tf': configuration(2) });
      await workspace.succeed(['plan', '-out=tfplan']);
      made.plan = await workspace.succeed(['show', '-json', 'tfplan']);
    });

    test('no secret is left in the state or in what show -json prints', () => {
      for (const text of [made.state, made.shown]) expect(JSON.stringify(stateOf(text))).not.toContain('zz');
    });

    test('no secret is left in the plan, the rest is, and a second pass changes nothing', () => {
      const plan = JSON.parse(made.plan);
      redactor.plan(plan);
      const once = JSON.stringify(plan);
      expect(new Set(made.plan.match(/zz./g)).size).toBe(10);
      expect(once.match(/.{0,80}zz.{0,20}/g)).toBeNull();
      const constants = plan.configuration.root_module.resources.find(({ name }: any) => name === 'constants');
      expect(constants.expressions.input.constant_value.plain).toBe('kept');
      redactor.plan(plan);
      expect(JSON.stringify(plan)).toBe(once);
    });

    test('it gives the resources before and after', () => {
      const { before, after } = reading();
      const keys = (resources: Resource[]) => resources.filter(({ name }) => name === 'host').map(({ index }) => index);
      expect([keys(before), keys(after)]).toEqual([
        ['web01', 'web02'],
        ['web01', 'web03'],
      ]);
      expect(after.map(({ name }) => name).filter((name) => name.endsWith('_name'))).toEqual(['new_name']);
      expect(after.filter(({ name }) => name === 'keyed')).toHaveLength(1);
      expect(fieldsAt(after, 'hidden')).toMatchObject({ kabang_resource: 'host', hostname: '(sensitive)' });
    });

    test('values known only after apply are UNKNOWN, and a wholly unknown declaration is not lost', () => {
      const { resources } = discover(reading().after);
      expect(fieldsAt(resources, 'host["web03"]')).toMatchObject({
        hostname: 'web03',
        instance_id: UNKNOWN,
        keys: ['a', UNKNOWN],
      });
      expect(fieldsAt(resources, 'opaque')).toMatchObject({ kabang_resource: 'host', hostname: UNKNOWN });
    });

    test('a plan is no state, and a state no plan', () => {
      expect(documentOf(made.plan)).toEqual({ kind: 'foreign', reason: 'it is a plan, not a state' });
      expect(read(made.shown)).toMatchObject({ kind: 'unreadable', reason: expect.stringContaining('not a plan') });
    });
  });
});

const BLOCK = { mode: 'managed', type: 'a_b', name: 'c' };

test('drift, provider settings and constants that only a schema marks lose their secrets', () => {
  const change = (value: string) => ({ before: { pin: value }, after: { pin: value }, after_sensitive: { pin: true } });
  const shape = (value: string) => ({
    resource_drift: [{ ...BLOCK, address: 'a_b.c', change: change(value) }],
    configuration: {
      provider_config: {
        a: { expressions: { auth: [{ secret_key: { constant_value: value } }], region: { constant_value: 'r' } } },
      },
      root_module: { resources: [{ ...BLOCK, expressions: { pin: { constant_value: value } } }] },
    },
    added_later: [{ password: value }],
  });
  const plan = shape('x');
  redactor.plan(plan);
  expect(plan).toEqual(shape('(sensitive)'));
});

test('a targeted plan keeps the rest; forgetting removes, and deleting a deposed object does not', () => {
  const resources = [0, 1, 2].map((index) => ({ ...BLOCK, index, values: {} }));
  const resource_changes = [
    { ...BLOCK, index: 1, change: { actions: ['forget'] } },
    { ...BLOCK, index: 2, deposed: 'abcd1234', change: { actions: ['delete'] } },
  ];
  const plan = { format_version: '1.2', prior_state: { values: { root_module: { resources } } }, resource_changes };
  expect(read(JSON.stringify(plan))).toMatchObject({ after: [{ index: 0 }, { index: 2 }] });
});

test.each([
  ['PK\x03\x04', 'binary plan'],
  ['', 'cut off'],
  ['{"@level":"info"}\n{"@level":"info"}', 'terraform show -json'],
  ['{"format_version":"2.0","planned_values":{}}', 'upgrade Kabang'],
  ['{"format_version":"1.2","planned_values":{},"errored":true}', 'planning failed'],
  ['{"format_version":"1.2","resource_changes":[{}]}', 'resource_changes[0].mode'],
])('%j is refused', (text, reason) => {
  expect(read(text)).toEqual({ kind: 'unreadable', reason: expect.stringContaining(reason) });
});

test('a submitted plan of any shape can be redacted', () => {
  const key = fc.constantFrom(
    ...`variables configuration root_module resources expressions constant_value resource_changes change before after
    after_sensitive output_changes planned_values values outputs value type address checks toString __proto__`.split(
      /\s+/,
    ),
  );
  fc.assert(
    fc.property(fc.object({ key, maxDepth: 5, values: [key, fc.constantFrom(null, true, 1)] }), (plan) => {
      expect(() => redactor.plan(JSON.parse(JSON.stringify(plan)))).not.toThrow();
    }),
    { numRuns: 200 },
  );
});
