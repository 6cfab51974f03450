// The commands of examples/ci/, with Terraform, a server that has a policy, and a stand-in for GitHub and GitLab.
import { chmodSync, copyFileSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, expect, it } from 'vitest';
import { parse } from 'yaml';
import { createClient } from '../../core/client/client.js';
import { app } from '../support/calls.js';
import { ROOT, tempFolder } from '../support/files.js';
import { KABANG, kabang, startKabang } from '../support/kabang.js';
import { sendJson, startMock } from '../support/mock-api.js';
import { run } from '../support/processes.js';
import { describeWith, program } from '../support/programs.js';
import { stateText } from '../support/states.js';
import { terraformWorkspace, type Workspace } from '../support/terraform.js';

const main = (fields: string) => `
resource "kabang-resource_application" "api" {
  project     = "shop"
  service     = "web"
  application = "api"
  domains     = ["api.example"]
  ${fields}
}

resource "kabang-resource_host" "web" {
  project     = "shop"
  service     = "web"
  application = "api"
  hostname    = "web01"
  ip          = "10.0.0.1"
}`;

const [TOKEN, SHOP_TOKEN] = ['pipeline-token-0123456789', 'shop-token-0123456789'];
const example = (name: string) => parse(readFileSync(join(ROOT, 'examples/ci', name), 'utf8'));

describeWith(['terraform', 'curl', 'jq'], 'a pull request', () => {
  const root = tempFolder({
    'bin/kabang': `#!/bin/sh\nexec "${process.execPath}" "${KABANG}" "$@"\n`,
    'prod/pay.tfstate': stateText(
      app('gate', { project: 'pay', outbounds: ['https://api.example'] }, { gate1: '10.0.1.1' }),
    ),
    'kabang.yaml': `
sources: [{ name: prod, type: local, path: prod, environment: prod }]
auth:
  tokens:
    - { name: pipeline, token: ${TOKEN}, scopes: [discovery] }
    - { name: shop, token: ${SHOP_TOKEN}, scopes: [discovery], only: { project: [shop] } }
policy:
  rules:
    - { name: owned, hosts: { environment: prod }, require: [labels.team] }
    - { name: pay-zones, hosts: { project: pay }, require: [zone], severity: warning }`,
  });
  const comments: { url?: string; headers: object; body: string }[] = [];
  let terraform: Workspace;
  let server: Awaited<ReturnType<typeof startKabang>>;
  let forge: string;

  /** As both runners do, it stops at the first command that fails. */
  async function shell(script: string, env: object) {
    const folders = [
      join(root, 'bin'),
      ...(['terraform', 'curl', 'jq'] as const).map((name) => dirname(program(name))),
    ];
    const PATH = [...folders, process.env.PATH].join(delimiter);
    const kabangs = { TERRABOARD_URL: server.url, TERRABOARD_TOKEN: TOKEN, no_proxy: '127.0.0.1' };
    const { code, stderr } = await run('sh', ['-ec', script], {
      cwd: terraform.folder,
      env: { ...terraform.env, PATH, ...env, ...kabangs },
    });
    expect(stderr).toBe('');
    return code;
  }

  beforeAll(async () => {
    chmodSync(join(root, 'bin/kabang'), 0o755);
    terraform = await terraformWorkspace('terraform', {
      'main.tf': main('metrics = { app = 9090 }\nlabels = { team = "web" }'),
    });
    await terraform.apply();
    copyFileSync(terraform.statePath, join(root, 'prod/web.tfstate'));
    server = await startKabang(['serve', '--config', join(root, 'kabang.yaml')]);
    ({ url: forge } = await startMock((request, response) => {
      void text(request).then((body) => {
        comments.push({ url: request.url, headers: request.headers, body });
        sendJson(response, {}, 201);
      });
    }));
  });

  it('fails on GitHub, with a comment, if it drops the metrics and a label that the policy requires', async () => {
    terraform.write({ 'main.tf': main('') });
    const given = {
      IGNORE: '',
      GITHUB_TOKEN: 'ghs',
      NUMBER: '7',
      GITHUB_API_URL: forge,
      GITHUB_REPOSITORY: 'shop/web',
    };
    const codes = [];
    for (const step of example('github.yml').jobs.plan.steps.slice(1))
      codes.push(await shell(step.run, { ...step.env, ...given }));
    expect(codes).toEqual([0, 1, 0]);

    const comment = comments.pop()!;
    expect(comment).toMatchObject({
      url: '/repos/shop/web/issues/7/comments',
      headers: { authorization: 'Bearer ghs' },
    });
    const { body } = JSON.parse(comment.body);
    expect(body).toMatch(/^### Kabang: 1 new error, 1 new warning; .* Fails on policy-breach, hosts-unmonitored\.\n/);
    expect(body).toContain('~ web01  metrics.app: 9090 -> none');
  });

  it('passes on GitLab, with a comment, if it destroys an application under the label that says so', async () => {
    terraform.write({ 'main.tf': 'locals {}' });
    const job = example('gitlab.yml').kabang;
    const given = {
      GITLAB_TOKEN: 'glpat',
      CI_API_V4_URL: forge,
      CI_MERGE_REQUEST_PROJECT_ID: '3',
      CI_MERGE_REQUEST_IID: '7',
    };
    const env = { ...job.variables, ...job.rules[0].variables, ...given };
    expect([await shell(job.script.join('\n'), env), await shell(job.after_script.join('\n'), env)]).toEqual([0, 0]);

    const comment = comments.pop()!;
    expect(comment).toMatchObject({ url: '/projects/3/merge_requests/7/notes', headers: { 'private-token': 'glpat' } });
    expect(new URLSearchParams(comment.body).get('body')).toMatch(
      /warning callee-lost {2}prod\/pay\.tfstate.*\*\*Ignored findings\*\*.*production-destroyed: shop\/web\/api \(prod\)/s,
    );
  });

  it('is judged by the policy of a file too', async () => {
    const args = ['check', '--config', 'kabang.yaml', '--ignore', 'policy-breach', '--fail-on', 'warnings', '--json'];
    const { code, stdout } = await kabang(args, { cwd: root });
    expect([code, JSON.parse(stdout)]).toMatchObject([
      1,
      { failed_on: ['policy-warning'], ignored: [{ code: 'policy-breach' }] },
    ]);
  });

  it('has calls and breaches from the server, also of the past, and none of others for a confined token', async () => {
    const client = createClient({ url: server.url, token: TOKEN });
    for (const at of [undefined, new Date()]) {
      expect(await client.dependencies({ application: 'api', at })).toMatchObject({ total: 1 });
      expect((await client.findings({ at })).findings.map(({ code }) => code)).toEqual([
        'policy-breach',
        'policy-warning',
      ]);
    }
    const shop = createClient({ url: server.url, token: SHOP_TOKEN });
    expect(await shop.dependencies({ at: new Date() })).toEqual({ total: 0, dependencies: [] });
    const view = await server.get('/api/resources?view=discovery', {
      headers: { authorization: `Bearer ${SHOP_TOKEN}` },
    });
    expect(view.policy.rules).toMatchObject([{ name: 'owned' }]);
  });

  it('has flows and an explained application from the commands', async () => {
    const env = { TERRABOARD_URL: server.url, TERRABOARD_TOKEN: TOKEN };
    const [flows, explained] = await Promise.all([
      kabang(['flows', '--csv'], { env }),
      kabang(['explain', 'shop/web/api'], { env }),
    ]);
    expect(flows.stdout).toContain('pay/web/gate (prod),10.0.1.1,api.example,10.0.0.1,443,tcp,shop/web/api (prod),\n');
    expect(explained.stdout).toContain('Called by\n  pay/web/gate (prod)  -> https://api.example\n');
  });
});
