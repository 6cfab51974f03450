// From today's files to a served fleet: import, a real apply, and diff.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { ansible, KABANG_INVENTORY } from '../support/ansible.js';
import { tempFolder } from '../support/files.js';
import { IMPORT_FIXTURES } from '../support/imports.js';
import { kabang, startKabang } from '../support/kabang.js';
import { describeWith } from '../support/programs.js';
import { sdJob, startExporters, startPrometheus } from '../support/prometheus.js';
import { host, stateText } from '../support/states.js';
import { terraformWorkspace, type Workspace } from '../support/terraform.js';

const [HOSTS, PAYMENTS, INVENTORY, EXPORTERS] = ['hosts.ini', 'payments.yml', 'inventory.yml', 'exporters.json'].map(
  (name) => join(IMPORT_FIXTURES, name),
) as [string, string, string, string];

async function hclOf(kind: string, ...files: string[]) {
  const { code, stdout, stderr } = await kabang(['import', kind, ...files, '--project', 'pay']);
  expect(code, stderr).toBe(0);
  expect(stdout + stderr).not.toContain('hunter2');
  return stdout;
}

async function applied(files: Record<string, string>) {
  const workspace = await terraformWorkspace('terraform', files);
  await workspace.succeed(['fmt', '-check', '-diff']);
  await workspace.apply();
  return workspace;
}

function saved(name: string, text: string) {
  return join(tempFolder({ [name]: text }), name);
}

describeWith(['terraform', 'ansible-playbook'], 'both kinds of file in one import', () => {
  let workspace: Workspace;
  let url: string;

  beforeAll(async () => {
    workspace = await applied({ 'main.tf': await hclOf('file-sd', PAYMENTS, HOSTS) });
    ({ url } = await startKabang(['serve', workspace.folder]));
  });

  test('loses nothing', async () => {
    const { code, stdout } = await kabang(['diff', HOSTS, PAYMENTS, '--terraboard-url', url]);
    expect(stdout).toContain('No loss; compared 4 targets, 8 inventory hosts and 4 groups.');
    expect(stdout).not.toContain('Gained group members');
    expect(code).toBe(0);
  });

  test('plays find the hosts that they found before', async () => {
    const patterns = ['nginx', 'card-api', 'frontend:!nginx'];
    const playbook = saved('site.yml', JSON.stringify(patterns.map((hosts) => ({ hosts }))));
    const env = { TERRABOARD_URL: url, KABANG_GROUP_NAMES: 'both' };
    const found = async (source: string) => {
      const { stdout } = await ansible().play(source, playbook, env, ['--list-hosts']);
      return stdout
        .split('play #')
        .slice(1)
        .map((play) => play.match(/(?<=^ {6})\S+$/gm)?.sort());
    };
    const before = await found(HOSTS);
    expect(before.map((hosts) => hosts?.length)).toEqual([6, 2, 2]);
    expect(await found(KABANG_INVENTORY)).toEqual(before);
  });

  test('shows a loss of each kind', async () => {
    const more = '[nginx]\nedge-lb01 ansible_host=127.0.9.9\ngone01\n[batch]\npay-web01\n';
    const sd = '- targets: [pay-web01, gone02]\n  labels: { __meta_nginx_metrics: 9999, team: pay }\n';
    const files = [saved('a', readFileSync(HOSTS, 'utf8') + more), saved('b', sd)];
    const { code, stdout } = await kabang(['diff', ...files, '--json'], { env: { TERRABOARD_URL: url } });
    expect(JSON.parse(stdout)).toMatchObject({
      losses: 9,
      lost: {
        targets: [{ target: 'gone02', place: `${files[1]}:1` }],
        labels: [
          { target: 'pay-web01', label: '__meta_nginx_metrics', before: '9999', after: '9113' },
          { target: 'pay-web01', label: 'team', before: 'pay', after: null },
        ],
        hosts: [{ host: 'gone01' }],
        groups: [{ group: 'batch', hosts: ['pay-web01'] }],
        members: [
          { group: 'frontend', hosts: ['gone01'] },
          { group: 'nginx', hosts: ['edge-lb01', 'gone01'] },
        ],
        addresses: [{ host: 'edge-lb01', before: '127.0.9.9', after: 'edge-lb01' }],
      },
    });
    expect(code).toBe(1);
    const text = await kabang(['diff', ...files, workspace.folder]);
    expect(text.stdout).toMatch(
      /Lost targets[^]*Lost labels[^]*Lost hosts[^]*Lost groups[^]*members[^]*addresses[^]*9 losses/,
    );
    expect(text.code).toBe(1);
  });
});

describeWith(['terraform', 'prometheus'], 'separate imports in one folder', () => {
  const piece = fc.constantFrom(
    ...'$ % { } $${ %%{ ${a} %{if} " \\ \\n \n \r \t ~ # 한글 😀 \u202e \u2028 \x01 for'.split(' '),
  );
  const texts = fc.sample(fc.array(piece, { minLength: 1, maxLength: 5 }), 150).map((pieces) => `<${pieces.join('')}>`);
  const labels = { ...Object.fromEntries(texts.map((text) => [text, text])), for: 'x', null: 'y' };
  let workspace: Workspace;
  let live: string;

  beforeAll(async () => {
    const { port } = await startExporters(['127.0.0.2']);
    const liveLabels = { job: 'live', __metrics_path__: '/m', __param_module: 'x', team: '결제', application: 'api' };
    live = saved('live.json', JSON.stringify([{ targets: [`127.0.0.2:${port}`], labels: liveLabels }]));
    const vars = Object.entries(labels).map(
      ([name, text]) => `    ${JSON.stringify(name)}: !unsafe ${JSON.stringify(text)}\n`,
    );
    const awkward = saved('awkward.yml', `'결제"\${x}':\n  hosts: odd\n  vars:\n${vars.join('')}`);
    workspace = await applied({
      'hosts.tf': await hclOf('ansible', HOSTS),
      'payments.tf': await hclOf('file-sd', PAYMENTS),
      'inventory.tf': await hclOf('ansible', INVENTORY),
      'exporters.tf': await hclOf('file-sd', EXPORTERS),
      'live.tf': await hclOf('file-sd', live),
      'awkward.tf': await hclOf('ansible', awkward),
    });
  });

  test('raise no error and lose nothing', async () => {
    const check = await kabang(['check', workspace.folder]);
    expect(check.code, check.stdout).toBe(0);
    const sd = ['--sd', '/http-sd', '--sd', '/http-sd/endpoints?address=ip'];
    const diff = await kabang(['diff', HOSTS, PAYMENTS, INVENTORY, EXPORTERS, workspace.folder, ...sd]);
    expect(diff.stdout).toContain('No loss, given the relabel rules above; compared 9 targets, 12 inventory hosts');
    expect(diff.stdout).toContain("regex: '__meta_kabang_label_(team)'");
    expect(diff.stdout).not.toMatch(/hunter2|Gained group members/);
    expect(diff.code).toBe(0);
  });

  test('with the printed rules, Prometheus scrapes the same URL and keeps every label', async () => {
    const { url } = await startKabang(['serve', workspace.folder]);
    const { stdout } = await kabang(['diff', live, '--terraboard-url', url, '--sd', 'metric=live', '--json']);
    const { routes, relabel_configs, gained } = JSON.parse(stdout);
    const prometheus = await startPrometheus([
      { job_name: 'before', file_sd_configs: [{ files: [live] }] },
      sdJob('after', url + routes[0], { relabel_configs }),
    ]);
    const targetOf = (job: string) => prometheus.until(async () => (await prometheus.targets(job))[0]);
    const [before, after] = [await targetOf('before'), await targetOf('after')];
    expect(after.scrapeUrl).toBe(before.scrapeUrl);
    expect(after.labels).toEqual({ ...before.labels, project: 'pay', service: 'pay' });
    expect(gained.labels.map(({ label }: any) => label)).toEqual(['project', 'service']);
  });

  test('text stays text', () => {
    const attributes = workspace.state().resources.map(({ instances }: any) => instances[0].attributes);
    expect(attributes.find(({ accounts }: any) => accounts?.[0] === '결제"${x}').labels).toEqual(labels);
  });
});

test('diff gives no verdict on an empty file, or on a fleet that is not fully known', async () => {
  const state = stateText([host('w1')]);
  const [file, states] = [saved('hosts', 'w1\n'), tempFolder({ 'a.tfstate': state })];
  expect((await kabang(['diff', file, states])).code).toBe(0);

  const sources = [
    { name: 'here', type: 'local', path: states },
    { name: 'away', type: 'local', path: join(states, 'missing') },
  ];
  const config = saved('kabang.yaml', JSON.stringify({ sources }));
  const unready = await startKabang(['serve', '--config', config], { ready: false });
  const cases: [string[], number, RegExp][] = [
    [[file, saved('targets.yml', '# moved\n[]\n'), states], 2, /no target or host in .*targets.yml/],
    [[saved('hosts', '[web]\n'), states], 2, /no target or host/],
    [[states], 2, /name the file/],
    [[file, tempFolder({ 'a.tfstate': state, 'b.tfstate': state.slice(0, 200) })], 1, /incomplete: .*b.tfstate/],
    [[file, '--config', config], 1, /unreachable/],
    [[file, '--terraboard-url', unready.url], 1, /not ready/i],
  ];
  for (const [args, code, message] of cases) {
    expect(await kabang(['diff', ...args])).toEqual({ code, stdout: '', stderr: expect.stringMatching(message) });
  }
});
