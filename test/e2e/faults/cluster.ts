// The processes of the fault run: a server on SQLite with the SD service behind it, and replicas on PostgreSQL.
import { copyFileSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFailed } from 'vitest';
import { tempFolder } from '../../support/files.js';
import { kabang, startKabang } from '../../support/kabang.js';
import { startLink } from '../../support/link.js';
import { freePort, succeed } from '../../support/processes.js';
import { program } from '../../support/programs.js';
import type { Postgres } from '../../support/stores.js';
import { smallDisk } from './disk.js';
import type { Fleet } from './fleet.js';
import { startPlays } from './plays.js';

export type Process = Awaited<ReturnType<typeof startProcess>>;

/** A process that can be killed and started again at the same address. */
async function startProcess(args: string[], via?: string[]) {
  const port = await freePort();
  const launch = () => startKabang([...args, '--listen', `127.0.0.1:${port}`], { via, ready: false });
  let running = await launch();
  onTestFailed(() => console.error(`The log of ${running.url} ends:\n${running.output.stderr.slice(-3000)}`));
  return {
    port,
    url: running.url,
    get: (path: string, init?: RequestInit) => running.get(path, init),
    signal: (signal: NodeJS.Signals) => running.child.kill(signal),
    async kill(this: void) {
      expect(running.child.exitCode ?? running.child.signalCode, running.output.stderr).toBeNull();
      await running.stop('SIGKILL');
    },
    start: async () => void (running = await launch()),
  };
}

function serving(settings: object) {
  const config = JSON.stringify({ interval: '100ms', 'settle-timeout': '500ms', ...settings });
  return ['serve', '--config', join(tempFolder({ 'kabang.yaml': config }), 'kabang.yaml')];
}

export async function startCluster(postgres: Postgres, sources: Record<string, unknown>[], fleet: Fleet) {
  const disk = await smallDisk();
  if (!disk) console.warn('Skipping the full disk: missing program or permission: unshare');
  const data = disk?.folder ?? tempFolder();
  const plays = [
    await startPlays(fleet, () => [single.url]),
    await startPlays(fleet, () => replicas.map(({ url }) => url)),
  ];
  const [own, { automations }] = plays;
  const shared = ['--database-url', postgres.url];
  const fewer = serving({ automations, sources: sources.filter(({ name }) => name !== 'http') });

  // It started before the store had the source that it lacks, and sleeps until a fault needs it.
  const outdated = await startProcess([...fewer, ...shared]);
  async function suspendOutdated() {
    outdated.signal('SIGSTOP');
    await postgres.query("select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'kabang'");
  }
  await suspendOutdated();

  const single = await startProcess(
    [...serving({ automations: own.automations, sources }), '--data-dir', join(data, 'serve')],
    disk?.via,
  );
  const link = await startLink(single.port);
  const following = ['http-sd', '--terraboard-url', `http://127.0.0.1:${link.port}`];
  const sd = await startProcess([...following, '--data-dir', join(data, 'sd')], disk?.via);
  const replicas = await Promise.all([1, 2].map(() => startProcess([...serving({ automations, sources }), ...shared])));

  const folder = join(disk?.outside ?? data, 'serve');
  const backups = tempFolder();
  const pgTool = (name: string, ...args: string[]) =>
    succeed(join(dirname(realpathSync(program('initdb'))), name), args);
  const copyStore = (from: string, to: string) => {
    for (const name of readdirSync(to)) if (name.startsWith('store.db')) rmSync(join(to, name));
    for (const name of readdirSync(from))
      if (/^store\.db(-wal)?$/.test(name)) copyFileSync(join(from, name), join(to, name));
  };

  return {
    plays,
    disk,
    link,
    single,
    sd,
    replicas,
    outdated,
    suspendOutdated,
    startWithoutASource: () => kabang([...fewer, ...shared, '--listen', '127.0.0.1:0']),
    sqlite: {
      users: [single],
      backUp() {
        single.signal('SIGSTOP');
        copyStore(folder, backups);
        single.signal('SIGCONT');
      },
      restore: () => copyStore(backups, folder),
    },
    postgresql: {
      users: replicas,
      backUp: () => pgTool('pg_dump', '--schema=kabang', '--format=custom', `--file=${backups}/dump`, postgres.url),
      restore: () =>
        pgTool('pg_restore', '--clean', '--single-transaction', `--dbname=${postgres.url}`, `${backups}/dump`),
    },
  };
}
