// Records a small store of the current format on each database, with what it answered. Every later release must give
// those answers from it, so a recorded format is never recorded again.
import { DatabaseSync } from '@photostructure/sqlite';
import { copyFileSync, existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { FORMAT } from '../terraboard-api/store/migrations.js';
import { cleanUp } from '../test/support/cleanup.js';
import { ROOT, tempFolder, writeFiles } from '../test/support/files.js';
import { startKabang } from '../test/support/kabang.js';
import { startPostgres } from '../test/support/postgres.js';
import { succeed } from '../test/support/processes.js';
import { program } from '../test/support/programs.js';
import { application, host, stateText } from '../test/support/states.js';

const ROUTES = [
  '/http-sd',
  '/inventory',
  '/api/resources?mode=all',
  '/api/resources?view=discovery',
  '/api/lineages',
  '/api/lineages/lineage-1/activity',
  '/api/search/attribute?key=hostname&versionid=*',
  '/api/plans?planid=1',
  '/api/events?host=b',
];

/** Unties a store from where it was made. Without its mark, a copy opens as the store itself, not as a restored backup. */
function untie(states: string): string {
  return `update head set mark = '';
    update sources set record = replace(record, '${states}', '/states');
    update journal_sources set records = replace(records, '${states}', '/states');`;
}

const VM = {
  type: 'aws_instance',
  name: 'vm',
  attributes: { id: 'i-1', private_ip: '192.0.2.1', tags: { Name: 'a' } },
};
const PLAN = {
  lineage: 'lineage-1',
  git_commit: 'ab12cd3',
  plan_json: { format_version: '1.2', planned_values: {}, variables: { size: { value: 2 } } },
};

const EXACT = stateText([{ type: 'counter', name: 'c', attributes: { value: 12345 } }], {
  lineage: 'lineage-2',
}).replace('12345', '9007199254740993');

function fleet(serial: number, ...names: string[]): string {
  const hosts = names.map((name, at) => host(name, { ip: `192.0.2.${at + 1}` }));
  return stateText([application({ description: '오픈뱅킹' }), VM, ...hosts], { serial });
}

/** Leaves history, a held host, an exact number and a plan in the store. */
async function fill(states: string, store: string[]): Promise<Record<string, unknown>> {
  const folder = join(states, 'lab');
  writeFiles(folder, { 'web.tfstate': fleet(1, 'a'), 'exact.tfstate': EXACT });
  const server = await startKabang(['serve', folder, ...store]);
  const changes: Record<string, string>[] = [
    { 'web.tfstate': fleet(2, 'a', 'b') },
    { '.web.tfstate.lock.info': '{"ID":"run"}', 'web.tfstate': fleet(3, 'a') },
  ];
  for (const files of changes) {
    writeFiles(folder, files);
    await server.get('/api/sync', { method: 'POST' });
  }
  const posted = await fetch(`${server.url}/api/plans`, { method: 'POST', body: JSON.stringify(PLAN) });
  if (!posted.ok) throw new Error(await posted.text());

  const answers: Record<string, unknown> = {};
  for (const route of ROUTES) answers[route] = await server.get(route);
  await server.stop();
  return answers;
}

async function record(folder: string): Promise<void> {
  const [data, first, second] = [tempFolder(), tempFolder(), tempFolder()];
  const sqlite = await fill(first, ['--data-dir', data]);
  const db = new DatabaseSync(join(data, 'store.db'));
  db.exec(`${untie(first)} vacuum`);
  db.close();

  const { url } = await startPostgres();
  const postgresql = await fill(second, ['--database-url', url]);
  const bin = dirname(realpathSync(program('initdb')));
  await succeed(join(bin, 'psql'), ['--command', `set search_path = kabang; ${untie(second)}`, url]);
  const dump = await succeed(join(bin, 'pg_dump'), ['--schema=kabang', '--inserts', '--no-owner', url]);
  // Comments, psql's own commands and settings differ between versions of PostgreSQL.
  const portable = dump.split('\n').filter((line) => !/^(?:--|\\|SET |$)/.test(line));

  mkdirSync(folder, { recursive: true });
  copyFileSync(join(data, 'store.db'), join(folder, 'store.db'));
  writeFileSync(join(folder, 'store.sql'), `${portable.join('\n')}\n`);
  writeFileSync(join(folder, 'answers.json'), `${JSON.stringify({ sqlite, postgresql })}\n`);
}

const folder = join(ROOT, 'test/fixtures/stores', String(FORMAT));
if (existsSync(folder))
  throw new Error(`Format ${FORMAT} is recorded already. A change to the store needs a migration.`);
await record(folder).finally(cleanUp);
