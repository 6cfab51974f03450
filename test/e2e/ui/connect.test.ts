// What the Connect page offers, given to the programs that it is for. promtool discovers targets, and scrapes none.
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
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
  const fields = { metrics: { 'jvm-0': 9404, app: 9090 }, ports: ['22'], labels: { [ODD_KEY]: '010' } };
  const folder = tempFolder({
    'states/a.tfstate': stateText([
      application({ ...odd, ...fields }, { name: 'odd' }),
      host('odd01', { ...odd, ip: '127.0.0.21' }),
      application(),
      host('plain01', { ip: '127.0.0.22' }),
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
  const cases: [string, Partial<Scraping>, string[]][] = [
    ['kabang_endpoints', { view: 'endpoints' }, ['app odd01:9090', 'jvm odd01:9404']],
    ['node', { view: 'hosts', address: 'ip' }, ['node 127.0.0.21:9100']],
    ['blackbox', { view: 'probes' }, ['blackbox odd01:22']],
    ['jvm', { view: 'default', metric: 'jvm-0' }, ['jvm odd01:9404']],
  ];

  test.concurrent.for(cases)('%s finds what the filters choose', async ([job, choice, expected], { expect }) => {
    const text = scrapeJob({ ...connection, view: 'endpoints', ...choice });
    const folder = tempFolder({ token: TOKEN });
    writeFiles(folder, { 'prometheus.yml': text.replace('/etc/prometheus/kabang.token', join(folder, 'token')) });

    async function discover() {
      const args = ['check', 'service-discovery', '--timeout=2s', join(folder, 'prometheus.yml'), job];
      const stdout = await succeed(program('promtool'), args);
      return (JSON.parse(stdout) ?? []).map(({ labels }: any) => `${labels.job} ${labels.instance}`).sort();
    }
    await expect.poll(discover).toEqual(expected);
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
