import { expect, it } from 'vitest';
import { tempFolder } from '../support/files.js';
import { kabang, startKabang } from '../support/kabang.js';
import { startMock } from '../support/mock-api.js';
import { describeWith } from '../support/programs.js';
import { portLabelJob, sdJob, startExporters, startPrometheus } from '../support/prometheus.js';
import { application, host, stateText } from '../support/states.js';

describeWith(['prometheus'], 'explain --prometheus-url', () => {
  it('tells what became of each target', async () => {
    const [app, node] = [await startExporters(['127.0.0.1']), await startExporters(['127.0.0.2'])];
    const broken = await startMock((_, response) => response.writeHead(500).end());
    const metrics = { app: app.port, broken: broken.port, dropped: 1, forgotten: 2 };
    const state = stateText([
      application({ metrics }),
      host('web01', { ip: '127.0.0.1', labels: { admin: '127.0.0.2' } }),
    ]);
    const { url } = await startKabang(['serve', tempFolder({ 'web.tfstate': state })]);
    const prometheus = await startPrometheus([
      portLabelJob('by-label', `${url}/http-sd?address=ip`, '__meta_app'),
      sdJob('endpoints', `${url}/http-sd/endpoints?address=ip&metric=broken&metric=dropped`, {
        relabel_configs: [{ source_labels: ['job'], regex: 'dropped', action: 'drop' }],
      }),
      sdJob('node', `${url}/http-sd/hosts?address=labels.admin&port=${node.port}`),
    ]);
    const scraped = async () =>
      (await prometheus.api('targets')).activeTargets.filter(({ health }: any) => health !== 'unknown');
    await expect.poll(scraped, { interval: 250 }).toHaveLength(3);
    const explain = (at: string, ...more: string[]) =>
      kabang(['explain', 'web01', '--terraboard-url', url, '--prometheus-url', at, ...more]);

    // On a busy machine a scrape may time out, and the next one succeed.
    await expect
      .poll(async () => JSON.parse((await explain(prometheus.url, '--json')).stdout).hosts[0].prometheus)
      .toMatchObject([
        { target: `web01:${app.port}`, status: 'up', job: 'application_metrics', last_error: null },
        { target: `web01:${broken.port}`, status: 'down', last_error: expect.stringContaining('500') },
        { target: 'web01:1', status: 'dropped' },
        { target: 'web01:2', status: 'absent' },
        { target: `127.0.0.2:${node.port}`, status: 'up', job: 'node' },
      ]);
    expect((await explain(prometheus.url)).stdout).toMatch(/web01:\d+ {2}down {2}job broken .*\n +Last error: \w/);

    expect(await explain(broken.url)).toEqual({
      code: 1,
      stdout: expect.stringContaining('It joins shop/web/api'),
      stderr: expect.stringContaining('answered 500. Check that the URL is that of Prometheus'),
    });
  });
});
