import { execFileSync, type SpawnOptions } from 'node:child_process';
import { chownSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { afterFile } from './cleanup.js';
import { tempFolder } from './files.js';
import { freePort, run, start, succeed, type Started } from './processes.js';
import { program } from './programs.js';

/** PostgreSQL refuses to run as root. */
function serverUser(): SpawnOptions {
  if (process.getuid?.() !== 0) return {};
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

/** The folder of the server's programs. If `user` cannot reach it, as under /root, it is that of a copy. */
async function binariesFor(user: SpawnOptions) {
  const binaries = dirname(realpathSync(program('initdb')));
  if ((await run('test', ['-x', join(binaries, 'postgres')], { ...user, cwd: '/' })).code === 0) return binaries;
  const [prefix, copy] = [dirname(binaries), tempFolder()];
  await succeed('cp', ['-R', ...['bin', 'lib', 'share'].map((folder) => join(prefix, folder)), copy]);
  // conda writes the place of installation into the programs. Slashes keep the new one at the same length.
  if (copy.length > prefix.length) throw new Error(`Running PostgreSQL as root needs a TMPDIR shorter than ${prefix}`);
  const [from, to] = [Buffer.from(prefix), Buffer.alloc(Buffer.byteLength(prefix), '/')];
  to.write(copy);
  for (const file of ['initdb', 'postgres'].map((name) => join(copy, 'bin', name))) {
    const bytes = readFileSync(file);
    for (let at = bytes.indexOf(from); at >= 0; at = bytes.indexOf(from, at + 1)) to.copy(bytes, at);
    writeFileSync(file, bytes);
  }
  await succeed('chmod', ['-R', 'a+rX', copy]);
  return join(copy, 'bin');
}

/**
 * A PostgreSQL server on loopback. `url` is that of its superuser. After `stop()`, `start()` brings it back on the same
 * port with the same data. `settings` are lines of postgresql.conf.
 */
export async function startPostgres(settings: Record<string, string> = {}) {
  const user = serverUser();
  const binaries = await binariesFor(user);
  const folder = tempFolder({ password: 'postgres-password' });
  if (user.uid) for (const path of [folder, join(folder, 'password')]) chownSync(path, user.uid, user.gid!);
  const options = { ...user, cwd: folder };
  const setup = ['-U', 'postgres', '--pwfile=password', '--auth=password', '-E', 'UTF8', '--locale=C', '--no-sync'];
  await succeed(join(binaries, 'initdb'), ['-D', 'data', ...setup], options);

  const port = await freePort();
  const url = `postgres://postgres:postgres-password@127.0.0.1:${port}/postgres?sslmode=disable`;
  const all = { port, listen_addresses: '127.0.0.1', unix_socket_directories: '', fsync: 'off', ...settings };
  const flags = Object.entries(all).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
  let server: Started;

  /** The rows of one statement, on a connection of its own. */
  async function query(text: string, values?: unknown[]): Promise<any[]> {
    const client = new pg.Client(url).on('error', () => {});
    await client.connect();
    return (await client.query(text, values).finally(() => client.end())).rows;
  }

  /** SIGINT is the fast shutdown: it ends the sessions, and leaves no process or shared memory behind. */
  async function stop() {
    await server.stop('SIGINT');
  }

  async function startServer() {
    server = start(join(binaries, 'postgres'), ['-D', 'data', ...flags], options);
    afterFile(stop);
    await server.until(() => query('SELECT 1'));
  }

  await startServer();
  return { url, query, stop, start: startServer };
}
