// What a release has stored opens whole in every later one. scripts/record-store.ts adds the fixture of a new format.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { expect, test } from 'vitest';
import { FORMAT } from '../../../terraboard-api/store/migrations.js';
import { ROOT, tempFolder, writeFiles } from '../../support/files.js';
import { startKabang } from '../../support/kabang.js';
import { describeStores } from '../../support/stores.js';

const FIXTURES = join(ROOT, 'test/fixtures/stores');
const formats = readdirSync(FIXTURES).map(Number);

test('every format has a fixture', () => {
  expect(formats.toSorted((a, b) => a - b)).toEqual(Array.from({ length: FORMAT }, (_, at) => at + 1));
});

describeStores('a stored format', (newLocation) => {
  test.each(formats)('%i gives the answers that it gave, with its source away', async (format) => {
    const fixture = (name: string) => readFileSync(join(FIXTURES, String(format), name));
    const location = await newLocation();
    if (location.type === 'sqlite') writeFiles(location.folder!, { 'store.db': fixture('store.db') });
    else {
      const client = new pg.Client(location.url);
      await client.connect();
      await client.query(fixture('store.sql').toString()).finally(() => client.end());
    }

    const config = join(
      tempFolder({ 'kabang.yaml': 'sources: [{ name: lab, type: local, path: ./away }]' }),
      'kabang.yaml',
    );
    const store = location.type === 'sqlite' ? ['--data-dir', location.folder!] : ['--database-url', location.url];
    const server = await startKabang(['serve', '--config', config, ...store]);
    const answers: Record<string, any> = JSON.parse(fixture('answers.json').toString())[location.type];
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
