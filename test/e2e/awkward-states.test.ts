// States that real CLIs wrote, awkward and full of made-up secrets, through a running server.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { DatabaseSync } from '@photostructure/sqlite';
import { beforeAll, describe, expect, it } from 'vitest';
import type { StateResources } from '../../core/model/resources.js';
import type { StateStatus } from '../../core/model/status.js';
import { SQLITE_FILE } from '../../terraboard-api/store/sqlite.js';
import { STATE_FIXTURES, tempFolder } from '../support/files.js';
import { startKabang } from '../support/kabang.js';

const PASSPHRASE = 'correct-horse-battery-staple';
const SECRETS = ['FAKE-SECRET-1', 'FAKE-PW', 'Xkyam', 'JqDYJvsQZb3FfOPwZPsC8el', PASSPHRASE];

const local = { type: 'local', path: 'states' };
const SOURCES = [
  { ...local, name: 'all' },
  { ...local, name: 'shown', include: ['*.show.json'] },
  { ...local, name: 'keyed', include: ['encrypted.tfstate'], encryption: { passphrases: [PASSPHRASE] } },
  {
    ...local,
    name: 'aad',
    include: ['encrypted-custom.tfstate'],
    encryption: { passphrases: [PASSPHRASE], aad: [1, 2, 3, 4] },
  },
];

function unpacked(value: unknown) {
  try {
    return brotliDecompressSync(value as Uint8Array).toString();
  } catch {
    return value instanceof Uint8Array ? Buffer.from(value).toString() : String(value);
  }
}

/** Every file as it is, and every value of the database with its compression undone. */
function storedText(folder: string) {
  const files = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'latin1'));
  const database = new DatabaseSync(join(folder, SQLITE_FILE));
  const tables = database.prepare("select name from sqlite_master where type = 'table'").all();
  const rows = tables.flatMap(({ name }) => database.prepare(`select * from "${name}"`).all());
  database.close();
  return [...files, ...rows.flatMap((row) => Object.values(row).map(unpacked))].join('\n');
}

describe('a folder of awkward states', () => {
  const folder = tempFolder({ 'kabang.yaml': JSON.stringify({ sources: SOURCES }) });
  const data = join(folder, 'data');
  let server: Awaited<ReturnType<typeof startKabang>>;
  let states: StateResources[];

  const resourcesOf = (id: string) => states.find((state) => state.id === id)!.resources;
  const addressesOf = (id: string) =>
    resourcesOf(id)
      .map(({ address }) => address)
      .sort();
  const text = async (path: string) => (await fetch(server.url + path)).text();

  beforeAll(async () => {
    cpSync(STATE_FIXTURES, join(folder, 'states'), { recursive: true });
    server = await startKabang(['serve', '--config', join(folder, 'kabang.yaml'), '--data-dir', data]);
    ({ states } = await server.get('/api/resources'));
  });

  it.each([
    ['all/declarations.tfstate', 5],
    ['all/odd-keys-sensitive.tfstate', 59],
    ['all/deposed-tainted.tfstate', 2],
    ['all/provider-for-each.tfstate', 2],
    ['all/remote-state-unmarked.tfstate', 0],
    ['all/unmarked-password.tfstate', 2],
    ['all/bom.tfstate', 1],
    ['keyed/encrypted.tfstate', 1],
    ['aad/encrypted-custom.tfstate', 1],
  ])('has in %s %i managed instances, each at its own address', (id, count) => {
    expect([addressesOf(id).length, new Set(addressesOf(id)).size]).toEqual([count, count]);
  });

  it.each([
    ['truncated.tfstate', 'failed', /cut off/],
    ['encrypted.tfstate', 'failed', /passphrase/],
    ['encrypted-custom.tfstate', 'failed', /passphrase/],
    ['zero-byte.tfstate', 'skipped', /empty/],
    ['backend-pointer.tfstate', 'skipped', /backend pointer/],
  ])('reports %s as %s', async (path, status, reason) => {
    const { sources } = await server.get('/api/status');
    const all: StateStatus[] = sources.find(({ name }: any) => name === 'all').states;
    expect(all.find((state) => state.path === path)).toMatchObject({ status, reason: expect.stringMatching(reason) });
  });

  it('reads one content alike in every encoding and format, and tells two under one serial apart', () => {
    expect(resourcesOf('all/crlf.tfstate')).toEqual(resourcesOf('all/bom.tfstate'));
    expect(resourcesOf('all/utf16le.tfstate')).toEqual(resourcesOf('all/bom.tfstate'));
    expect(addressesOf('shown/odd-keys-sensitive.show.json')).toEqual(addressesOf('all/odd-keys-sensitive.tfstate'));
    expect(JSON.stringify(resourcesOf('all/same-serial-a.tfstate'))).toContain('default-2');
    expect(JSON.stringify(resourcesOf('all/same-serial-b.tfstate'))).toContain('default-9');
  });

  it('keeps long numbers exact, the tainted object over the deposed one, and data sources apart', async () => {
    expect(await text('/api/resources?state=all/odd-keys-sensitive.tfstate')).toContain('9007199254740993');
    expect(resourcesOf('all/deposed-tainted.tfstate').find(({ index }) => index === 0)).toMatchObject({
      tainted: true,
      attributes: { id: 'eaee9040-fe1f-bacf-1280-9f36f07e8d29' },
    });
    expect(await server.get('/api/resources?mode=data&state=all/remote-state-unmarked.tfstate')).toMatchObject({
      states: [{ resources: [{ type: 'terraform_remote_state' }] }],
    });
  });

  it('finds the hosts that a provider with a foreign address declared', async () => {
    expect((await server.get('/http-sd')).flatMap(({ targets }: any) => targets).sort()).toEqual(['web01', 'web02']);
  });

  it('lets no secret into an answer, the log or the store', async () => {
    const paths = [
      '/api/resources?mode=all',
      '/api/resources?view=discovery',
      '/api/status',
      '/api/findings',
      '/metrics',
    ];
    const answers = await Promise.all([...paths, '/http-sd', '/inventory?allow_incomplete=true'].map(text));
    await server.stop();
    const stored = storedText(data);
    // An ordinary attribute shows that the search sees into the compressed data.
    expect(stored).toContain('"bcrypt_hash":"(sensitive)"');
    const everything = [...answers, server.output.stdout, server.output.stderr, stored].join('\n');
    expect(SECRETS.filter((secret) => everything.includes(secret))).toEqual([]);
  });
});
