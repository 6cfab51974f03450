// What a release has stored opens whole in every later one. scripts/record-store.ts adds the fixture of a new format.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import pg from 'pg';
import { expect, test } from 'vitest';
import { REDACTED } from '../../../core/model/formats.js';
import type { StoreLocation } from '../../../terraboard-api/store/database.js';
import { FORMAT } from '../../../terraboard-api/store/migrations.js';
import { compress } from '../../../terraboard-api/store/packing.js';
import { ROOT, tempFolder, writeFiles } from '../../support/files.js';
import { startKabang } from '../../support/kabang.js';
import { describeStores } from '../../support/stores.js';

const FIXTURES = join(ROOT, 'test/fixtures/stores');
const formats = readdirSync(FIXTURES).map(Number);

test('every format has a fixture', () => {
  expect(formats.toSorted((a, b) => a - b)).toEqual(Array.from({ length: FORMAT }, (_, at) => at + 1));
});

const fixture = (format: number, name: string) => readFileSync(join(FIXTURES, String(format), name));

/** `more` is SQL that runs first, given what makes a literal of some bytes. */
async function serveFixture(
  format: number,
  location: StoreLocation,
  more?: (literal: (bytes: Uint8Array) => string) => string,
) {
  const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString('hex');
  if (location.type === 'sqlite') {
    writeFiles(location.folder!, { 'store.db': fixture(format, 'store.db') });
    const db = new DatabaseSync(join(location.folder!, 'store.db'));
    if (more) db.exec(more((bytes) => `x'${hex(bytes)}'`));
    db.close();
  } else {
    const client = new pg.Client(location.url);
    await client.connect();
    const added = more?.((bytes) => `'\\x${hex(bytes)}'`) ?? '';
    await client
      .query(`${fixture(format, 'store.sql').toString()} set search_path = kabang; ${added}`)
      .finally(() => client.end());
  }
  const folder = tempFolder({ 'kabang.yaml': 'sources: [{ name: lab, type: local, path: ./away }]' });
  const store = location.type === 'sqlite' ? ['--data-dir', location.folder!] : ['--database-url', location.url];
  return startKabang(['serve', '--config', join(folder, 'kabang.yaml'), ...store]);
}

describeStores('a stored format', (newLocation) => {
  test('the plans of format 1 get their verdicts from what they hold, though each has the exit code 0', async () => {
    const secret = { password: REDACTED };
    const replace = { actions: ['delete', 'create'], before: secret, after: secret, replace_paths: [['password']] };
    const plans = [
      { resource_changes: [{ change: replace }, { change: { actions: ['delete'] } }] },
      { planned_values: {}, errored: true },
      { planned_values: {} },
      {},
    ];
    const insert = (data: string) => `insert into plans (lineage, created_at, details, redaction, data)
      select lineage, created_at, details, redaction, ${data} from plans where id = 1;`;
    const server = await serveFixture(1, await newLocation(), (literal) =>
      plans.map((plan) => insert(literal(compress(JSON.stringify(plan))))).join(''),
    );
    const listed = (await server.get('/api/ui/plans?state=lab/web.tfstate')).plans.reverse().slice(1);
    expect(listed.map(({ verdict }: any) => verdict)).toEqual(['changes', 'failed', 'unchanged', 'unknown']);
    expect(await server.get(`/api/ui/plan?id=${listed[0].id}`)).toMatchObject({
      exit_code: 0,
      counts: { replace: 1, delete: 1 },
      secrets_compared: false,
      resources: [{ changes: [{ path: ['password'], secret: true, forces_replacement: true }] }, {}],
    });
    await server.stop();
  });

  test.each(formats)('%i gives the answers that it gave, with its source away', async (format) => {
    const location = await newLocation();
    const server = await serveFixture(format, location);
    const answers: Record<string, any> = JSON.parse(fixture(format, 'answers.json').toString())[location.type];
    expect(answers['/http-sd'][0].targets).toEqual(['a', 'b']);
    for (const [route, answer] of Object.entries(answers)) {
      // The missing source makes a revision and a finding. A later release may add members.
      const part = { '/api/resources': 'states', '/api/events': 'events' }[route.split('?')[0]!];
      const expected = part ? { [part]: answer[part] } : answer;
      expect(await server.get(route), route).toMatchObject(expected);
    }
    expect(await (await fetch(`${server.url}/api/resources?type=counter`)).text()).toContain('9007199254740993');
    for (const { id } of (await server.get('/api/states')).states) {
      const [{ entries }, { versions }] = await Promise.all(
        ['timeline', 'versions'].map((route) => server.get(`/api/state/${route}?id=${id}`)),
      );
      expect(entries.flatMap(({ version, folded }: any) => [version ?? [], ...folded].flat())).toEqual(versions);
    }
    await server.stop();
  });
});
