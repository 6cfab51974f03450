// A real Alertmanager, alone on loopback, and the pager that it sends to.
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { tempFolder } from './files.js';
import { startMock } from './mock-api.js';
import { freePort, start } from './processes.js';
import { program } from './programs.js';

const named = (alerts: any[]) => alerts.map(({ labels }) => `${labels.alertname} ${labels.instance}`).sort();

/** `config` has a receiver called `pager`. */
export async function startAlertmanager(config: any) {
  const lastOfGroup = new Map<string, any[]>();
  const pager = await startMock((request, response) => {
    void json(request)
      .then(
        (page: any) => lastOfGroup.set(page.groupKey, page.alerts),
        () => {},
      )
      .then(() => response.end());
  });
  const quick = {
    ...config,
    route: { ...config.route, group_wait: '0s', group_interval: '1s', repeat_interval: '1s' },
    receivers: config.receivers.map((each: any) =>
      each.name === 'pager' ? { ...each, webhook_configs: [{ url: pager.url }] } : each,
    ),
  };
  const folder = tempFolder({ 'config.yml': JSON.stringify(quick) });
  const address = `127.0.0.1:${await freePort()}`;
  const started = start(program('prometheus-alertmanager'), [
    `--config.file=${join(folder, 'config.yml')}`,
    `--storage.path=${folder}`,
    `--web.listen-address=${address}`,
    '--cluster.listen-address=',
  ]);
  await started.until(async () => (await fetch(`http://${address}/-/ready`)).ok);

  return {
    address,
    /** `alertname instance` of what the pager was last told is firing. */
    paged: () => named([...lastOfGroup.values()].flat().filter(({ status }) => status === 'firing')),
    inhibited: async () => named((await (await fetch(`http://${address}/api/v2/alerts?active=false`)).json()) as any[]),
  };
}
