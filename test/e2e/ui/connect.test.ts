// What the Connect page offers, given to the programs that it is for. promtool discovers targets, and scrapes none.
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { inventorySource, scrapeJob, type Connection, type Scraping } from '../../../web/ui/pages/connect/snippets.js';
import { ansible } from '../../support/ansible.js';
import { tempFolder, writeFiles } from '../../support/files.js';
import { awxProject } from '../../support/inventory.js';
import { startKabang } from '../../support/kabang.js';
import { succeed } from '../../support/processes.js';
import { describeWith, program } from '../../support/programs.js';
import { application, host, stateText } from '../../support/states.js';

const TOKEN = 'discovery-0123456789abcdef';
const ODD = `[a, "b"]: #c & {{ 1 + 1 }} \\ 100% 결제 🙂 \u2028 it's`;
const ODD_KEY = 'odd: "key"=#';
const odd = { project: ODD, environment: 'no' };

let connection: Connection;

beforeAll(async () => {
  const fields = {
    metrics: { 'jvm-0': 9404, 'jvm-1': 9405, app: 9090 },
    scrape: { 'jvm-0': { path: '/jmx' } },
    ports: ['22'],
    labels: { [ODD_KEY]: '010' },
  };
  const folder = tempFolder({
    'states/a.tfstate': stateText([
      application({ ...odd, ...fields }, { name: 'odd' }),
      host('odd01', { ...odd, ip: '127.0.0.21' }),
      application(),
      host('plain01', { ip: '127.0.0.22', environment: 'dev' }),
    ]),
    'kabang.yaml': JSON.stringify({
      sources: [{ name: 'lab', type: 'local', path: 'states' }],
      auth: { tokens: [{ name: 'consumer', token: TOKEN, scopes: ['discovery'] }] },
    }),
  });
  const { url } = await startKabang(['serve', '--config', join(folder, 'kabang.yaml'), '--base-url', '/kabang']);
  const filters = { project: [ODD, 'other'], environment: ['no'], [`labels.${ODD_KEY}`]: ['010'] };
  connection = { server: url, needsToken: true, filters };
});

describeWith(['promtool'], 'a scrape job', () => {
  const cases: [Partial<Scraping>, string[]][] = [
    [{ view: 'endpoints' }, ['app odd01:9090/metrics', 'jvm odd01:9404/jmx', 'jvm odd01:9405/metrics']],
    [{ view: 'hosts', address: 'ip' }, ['node 127.0.0.21:9100/metrics']],
    [{ view: 'hosts', filters: { environment: ['dev'] } }, ['node plain01:9100/metrics']],
    [{ view: 'probes' }, ['blackbox odd01:22/probe']],
    [{ view: 'endpoints', metric: 'jvm-0' }, ['jvm odd01:9404/jmx']],
    [{ view: 'endpoints', metric: 'jvm-1' }, ['jvm odd01:9405/metrics']],
  ];

  test.concurrent.for(cases)('%j, in one file with the others, finds what it chooses', async (own, { expect }) => {
    const jobOf = ([choice]: typeof own) => scrapeJob({ ...connection, view: 'endpoints', ...choice });
    const text = `scrape_configs:\n${cases.map(jobOf).join('').replaceAll('scrape_configs:\n', '')}`;
    const folder = tempFolder({ token: TOKEN });
    writeFiles(folder, { 'prometheus.yml': text.replaceAll('/etc/prometheus/kabang.token', join(folder, 'token')) });
    const job = parse(jobOf(own)).scrape_configs[0].job_name;

    async function discover() {
      const args = ['check', 'service-discovery', '--timeout=2s', join(folder, 'prometheus.yml'), job];
      const found = JSON.parse(await succeed(program('promtool'), args)) ?? [];
      return found.map(({ labels }: any) => `${labels.job} ${labels.instance}${labels.__metrics_path__}`).sort();
    }
    await expect.poll(discover).toEqual(own[1]);
  });
});

describeWith(['ansible-playbook'], 'an inventory source', () => {
  test('gives the hosts that the filters choose', async () => {
    const { folder, sources } = await awxProject();
    writeFiles(folder, { 'kabang.yml': inventorySource({ ...connection, address: 'hostname' }) });
    const { exported, stderr } = await ansible().sync(sources.plugin, { TERRABOARD_TOKEN: TOKEN });
    expect(Object.keys(exported?._meta.hostvars ?? {}), stderr).toEqual(['odd01']);
  });
});
