// The same tests for the feed that speaks HTTP and the one inside `kabang serve`.
import { describe, expect, it } from 'vitest';
import { connect } from '../../../core/client/connect.js';
import { httpFeed } from '../../../core/client/feed.js';
import type { Feed } from '../../../core/model/resources.js';
import { listen } from '../../../core/server/listen.js';
import { createServer } from '../../../core/server/server.js';
import { resourceRoutes } from '../../../terraboard-api/routes/resources.js';
import type { Service } from '../../../terraboard-api/service.js';
import { inProcessFeed } from '../../../terraboard-api/sync/discovery.js';
import type { Published } from '../../../terraboard-api/sync/published.js';
import { afterFile } from '../../support/cleanup.js';
import { application, host, stateText } from '../../support/states.js';
import { Backend, openSync } from '../../support/sync.js';

async function overHttp(published: Published): Promise<Feed> {
  const settings = { listen: { host: '127.0.0.1', port: 0 }, baseUrl: { path: '/prefix' } };
  const app = await createServer(settings);
  resourceRoutes(app, { published } as Service, (update) => update);
  afterFile(() => app.close());
  return httpFeed(connect({ url: await listen(app, settings) }));
}

describe.each([
  ['in-process', inProcessFeed],
  ['HTTP', overHttp],
])('the %s feed', (_, open) => {
  async function fleet() {
    const backend = new Backend();
    backend.write('a.tfstate', stateText([application({ description: '결제 "1"' }), host('a1')], { lineage: 'a' }));
    backend.write('b.tfstate', stateText([host('b1')], { lineage: 'b' }));
    const sync = await openSync(backend);
    afterFile(sync.close);
    const feed = await open(sync.published);
    async function next(since?: string, signal = new AbortController().signal) {
      const update = await feed.next(since, signal);
      const states = [...update.states].map(({ machines, ...state }) => ({
        ...state,
        resources: [...state.resources],
        machines: Array.isArray(machines) ? machines : [...machines()],
      }));
      return { ...update, states };
    }
    return { backend, sync, next };
  }

  it('refuses with a 503 that names the source until that has been read', async () => {
    const { next } = await fleet();
    await expect(next()).rejects.toMatchObject({
      name: 'ApiError',
      status: 503,
      details: expect.stringContaining('lab'),
    });
  });

  it.each([undefined, 'a revision of another store'])(
    'gives all that is published when asked since %s',
    async (since) => {
      const { sync, next } = await fleet();
      const { codes: _codes, hosts, ...published } = await sync.cycle();
      expect(hosts).toEqual(['a1', 'b1']);
      expect(await next(since)).toEqual({ ...published, full: true });
    },
  );

  it('waits for a change, and then gives only that state', async () => {
    const { backend, sync, next } = await fleet();
    const { revision } = await sync.cycle();
    const waiting = next(revision);
    await sync.cycle();
    backend.write('b.tfstate', stateText([host('b2')], { lineage: 'b', serial: 2 }));
    await sync.cycle();
    const states = [{ id: 'lab/b.tfstate', resources: [{ attributes: { hostname: 'b2' } }] }];
    expect(await waiting).toMatchObject({ full: false, removed: [], states });
  });

  it('reports an unreachable source as a finding, and removes nothing', async () => {
    const { backend, sync, next } = await fleet();
    const { revision } = await sync.cycle();
    backend.down = true;
    await sync.cycle();
    expect(await next(revision)).toMatchObject({
      full: false,
      removed: [],
      findings: [{ code: 'source-unreachable' }],
    });
  });

  it('stops waiting when it is aborted', async () => {
    const { sync, next } = await fleet();
    const { revision } = await sync.cycle();
    await expect(next(revision, AbortSignal.timeout(50))).rejects.toMatchObject({ name: 'TimeoutError' });
  });
});
