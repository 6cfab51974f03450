// Real Terraform passes a secret from one state to another, where nothing marks it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { createClient } from '../../core/client/index.js';
import { tempFolder } from '../support/files.js';
import { startKabang } from '../support/kabang.js';
import { madeUp } from '../support/made-up.js';
import { describeWith } from '../support/programs.js';
import { storedText } from '../support/stored-text.js';
import { terraformWorkspace } from '../support/terraform.js';

const CORE = madeUp('e2e', 12);
const TOKENS = { ci: madeUp('ci', 40), operator: madeUp('operator', 40) };

const DATABASE = `
output "database" {
  sensitive = true
  value     = { stage = "production", host = "10.1.2.3", login = "${CORE}/&" }
}`;

const web = (path: string) => `
data "terraform_remote_state" "a" {
  backend = "local"
  config  = { path = ${JSON.stringify(path)} }
}
locals {
  db    = data.terraform_remote_state.a.outputs.database
  names = { project = "shop", service = "web", application = "api" }
}
resource "terraform_data" "copies" {
  input = [local.db.login, "use \${local.db.login}", "https://a/?q=\${urlencode(local.db.login)}", base64encode("x\${local.db.login}")]
}
resource "terraform_data" "application" {
  input = merge(local.names, { kabang_resource = "application", metrics = { app = 9090 } })
}
resource "terraform_data" "host" {
  input = merge(local.names, {
    kabang_resource = "host", hostname = "web01", ip = local.db.host
    labels = { stage = local.db.stage, dsn = "root:\${local.db.login}@tcp(db:3306)/x" }
  })
}`;

describeWith(['terraform'], 'a secret from another state', () => {
  const made = { plan: '', state: '' };
  const states = tempFolder();

  beforeAll(async () => {
    const a = await terraformWorkspace('terraform', { 'main.tf': DATABASE });
    await a.apply();
    const b = await terraformWorkspace('terraform', { 'main.tf': web(a.statePath) });
    await b.plan('-out=tfplan');
    made.plan = await b.succeed(['show', '-json', 'tfplan']);
    await b.apply('tfplan');
    made.state = readFileSync(b.statePath, 'utf8');
    writeFileSync(join(states, 'b.tfstate'), made.state);
  });

  async function serve(settings: string) {
    const folder = tempFolder();
    const config = `sources: [{ name: lab, type: local, path: ${JSON.stringify(states)} }]\n${settings}`;
    const file = join(tempFolder({ 'kabang.yaml': config }), 'kabang.yaml');
    const server = await startKabang(['serve', '--config', file, '--data-dir', folder]);
    const send = (method: string, path: string, token = TOKENS.ci, body?: string) =>
      fetch(server.url + path, { method, body, headers: { authorization: `Bearer ${token}` } });
    const submit = (json: string) =>
      send('POST', '/api/plans?return=id', TOKENS.ci, `{"lineage":"l","plan_json":${json}}`);
    const operator = createClient({ url: server.url, token: TOKENS.operator });
    return { send, submit, operator, stored: () => storedText({ type: 'sqlite', folder }) };
  }

  test('is neither served nor stored, and what came with it still selects the host', async () => {
    const { send, submit, operator, stored } = await serve(`auth:
  tokens:
    - { name: ci, token: ${TOKENS.ci}, scopes: [read, plans] }
    - { name: operator, token: ${TOKENS.operator}, scopes: [operate] }`);
    const text = async (path: string) => (await send('GET', path)).text();
    expect([(await submit(made.state)).status, await (await submit(made.plan)).json()]).toEqual([400, { id: 1 }]);

    const encoded = btoa(`x${CORE}/&`);
    const answers = await Promise.all(['/api/resources', '/api/plans', '/http-sd', '/inventory'].map(text));
    for (const secret of [CORE, encoded]) {
      for (const given of Object.values(made)) expect(given).toContain(secret);
      for (const shown of [...answers, await stored()]) expect(shown).not.toContain(secret);
    }
    expect(await text('/http-sd?labels.stage=production')).toContain('web01');
    expect(await text('/inventory')).toContain('10.1.2.3');

    const remove = async (id: string, token: string) => (await send('DELETE', `/api/plans/${id}`, token)).status;
    expect(await remove('1', TOKENS.ci)).toBe(403);
    expect(await stored()).toContain('plans.data');
    await operator.deletePlan(1);
    await expect(operator.deletePlan(1)).rejects.toThrow('No plan has the ID 1');
    expect(await remove('x', TOKENS.operator)).toBe(400);
    expect(await stored()).not.toMatch(/plans\.data|lineages\.lineage: l$/m);
  });
});
