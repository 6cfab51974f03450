// Node aborts if it ends a thread that is inside SQLite. A lock on the store keeps the server's thread there.
import { DatabaseSync } from '@photostructure/sqlite';
import { readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../support/files.js';
import { KABANG } from '../support/kabang.js';
import { start } from '../support/processes.js';

async function stopWhileOpening() {
  const data = realpathSync(tempFolder());
  const lock = new DatabaseSync(join(data, 'store.db'));
  onTestFinished(() => lock.close());
  lock.exec('begin exclusive');
  const server = start(process.execPath, [
    KABANG,
    'serve',
    tempFolder(),
    '--listen',
    '127.0.0.1:0',
    '--data-dir',
    data,
  ]);
  const files = `/proc/${server.child.pid}/fd`;
  await server.until(() => readdirSync(files).some((fd) => readlinkSync(join(files, fd)) === join(data, 'store.db')));
  server.child.kill('SIGTERM');
  await server.until(() => server.output.stderr.includes('stopping on SIGTERM'));
  return { server, lock };
}

test('SIGTERM while the store opens lets it open, and exits 0', async () => {
  const { server, lock } = await stopWhileOpening();
  lock.exec('rollback');
  expect(await server.exited).toMatchObject({ code: 0 });
});

test('if the store does not open, the signal itself ends the process', async () => {
  const { server } = await stopWhileOpening();
  await server.exited;
  expect(server.child.signalCode).toBe('SIGTERM');
});
