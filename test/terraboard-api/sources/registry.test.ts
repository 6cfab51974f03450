import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { sourceSettings } from '../../../terraboard-api/sources/registry.js';
import { openWith } from '../../support/backends/backend.js';
import { ROOT, tempFolder } from '../../support/files.js';
import { selfSigned } from '../../support/http.js';
import { succeed } from '../../support/processes.js';

const S3 = { type: 's3', bucket: 'states' };
const HTTP = { type: 'http', url: 'http://127.0.0.1:9/state' };
const KUBERNETES = { type: 'kubernetes', namespaces: ['tf', 'dr'], address: 'https://127.0.0.1:9' };

it('loads the library of a source only when that source is opened', async () => {
  const registry = pathToFileURL(join(ROOT, 'dist/terraboard-api/sources/registry.js'));
  const folder = tempFolder({
    'hooks.mjs': `
      import { writeSync } from 'node:fs';
      const seen = new Set();
      export function resolve(name, context, next) {
        if (/^(@aws-sdk|@azure|@kubernetes|google|pg$|undici$)/.test(name) && !seen.has(name)) writeSync(1, name + ' ');
        seen.add(name);
        return next(name, context);
      }`,
    'main.mjs': `
      import { writeSync } from 'node:fs';
      import { register } from 'node:module';
      register('./hooks.mjs', import.meta.url);
      const { openSource, sourceSettings } = await import(${JSON.stringify(registry)});
      for (const settings of JSON.parse(process.argv[2])) {
        await openSource(sourceSettings.parse({ name: 'a', ...settings }), { folder: '.', maxBytes: 1 });
        writeSync(1, '| ');
      }`,
  });
  const sources = [{ type: 'local', path: '.' }, HTTP, { type: 'pg', url: 'postgres://127.0.0.1:9' }, KUBERNETES];
  expect(await succeed(process.execPath, [join(folder, 'main.mjs'), JSON.stringify(sources)])).toBe(
    '| undici | pg | | ',
  );
});

it('has a type for each folder', () => {
  const entries = readdirSync(join(ROOT, 'terraboard-api/sources'), { withFileTypes: true });
  const folders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  expect(sourceSettings.options.map(({ shape }) => shape.type.value).sort()).toEqual(folders.sort());
});

it.each([
  [{ type: 'local', path: '../states/' }, '/etc/states'],
  [{ ...S3, prefix: 'prod/' }, 's3://states/prod/'],
  [{ ...S3, endpoint: 'http://kim:secret@MinIO:80/' }, 's3://states/ at http://minio'],
  [
    { type: 'pg', url: 'postgresql://kim:se@cret@DB/tf?password=secret' },
    'postgres://db:5432/tf, table states in every schema',
  ],
  [
    { type: 'pg', url: 'postgres://kim:secret@/tf?host=/run/pg&port=1', schemas: ['b', 'a'] },
    'postgres:///run/pg:1/tf, table states in a, b',
  ],
  [
    { type: 'pg', url: 'postgres://kim:secret@db:x/tf' },
    'a database whose url is malformed, table states in every schema',
  ],
  [
    { type: 'pg', url: 'postgres://kim:/secret=@db/tf' },
    'a database whose url is malformed, table states in every schema',
  ],
  [{ type: 'consul', prefix: '/tf/', datacenter: 'dr', token: 'secret' }, 'http://127.0.0.1:8500/v1/kv/tf/ in dr'],
  [{ type: 'http', url: ['https://kim:secret@tf/b', 'https://tf/a?key=secret'] }, 'https://tf/a, https://tf/b'],
  [
    { type: 'azurerm', account: 'bank', container: 'tf', 'sas-token': 'secret' },
    'https://bank.blob.core.windows.net/tf/',
  ],
  [
    { type: 'gcs', bucket: 'tf', prefix: 'a', 'access-token': 'secret' },
    'gs://tf/a/ at https://storage.googleapis.com',
  ],
  [{ type: 'gitlab', token: 'secret', projects: ['b/b', 'a/a'] }, 'a/a, b/b at https://gitlab.com'],
  [{ ...KUBERNETES, token: 'secret' }, 'the Secrets of dr, tf in https://127.0.0.1:9'],
  [{ type: 'tfe', token: 'secret', organization: 'bank' }, 'the organization bank at https://app.terraform.io'],
])(
  'says where %j looks, without a credential, and whether Terraform may go without locks there',
  async (settings, place) => {
    const opened = await openWith(settings, { folder: '/etc/kabang' });
    expect([opened.place, opened.locksOptional]).toEqual([place, ['s3', 'http'].includes(settings.type)]);
  },
);

it('gives plain data with defaults, from scalars that arrive as text', () => {
  const settings = sourceSettings.parse({
    ...S3,
    name: 'a',
    interval: '1m',
    'force-path-style': 'true',
    include: '*.json',
  });
  expect(structuredClone(settings)).toEqual(settings);
  expect(settings).toMatchObject({
    interval: 60_000,
    timeout: 60_000,
    concurrency: 8,
    'allow-empty': false,
    'force-path-style': true,
    include: ['*.json'],
  });
});

it.each([
  [{ ...S3, name: 'a/b' }, 'name', 'must not contain "/"'],
  [{ ...S3, concurrency: '0' }, 'concurrency', 'at least 1'],
  [{ ...S3, interval: '0' }, 'interval', 'longer than 0'],
  [{ ...S3, timeout: '60' }, 'timeout', 'with a unit'],
  [{ ...S3, include: '!old/**' }, 'include', 'under exclude'],
  [{ ...S3, include: '{prod,dr/**' }, 'include', 'without its partner'],
  [{ ...S3, exclude: 'old(' }, 'exclude', 'without its partner'],
  [{ ...HTTP, headers: { 'X Key': 'a' } }, 'headers', 'only letters'],
  [{ ...S3, endpoint: 'minio:9000' }, 'endpoint', 'starts with http'],
  [{ ...S3, 'access-key': 'id' }, 'access-key', 'needs secret-access-key'],
  [{ ...S3, 'secret-access-key': 'key' }, 'secret-access-key', 'needs access-key'],
  [{ ...S3, profile: 'p', 'access-key': 'id', 'secret-access-key': 'key' }, 'profile', 'cannot go with access-key'],
  [{ type: 'gcs', bucket: 'b', 'access-token': 't', 'credentials-file': 'f' }, 'access-token', 'cannot go with'],
  [{ ...HTTP, password: 'p' }, 'password', 'needs username'],
  [{ type: 'pg', url: 'postgres://db', 'key-file': 'a.pem' }, 'key-file', 'needs cert-file'],
  [{ ...S3, 'allow-empty': 'maybe' }, 'allow-empty', 'true'],
  [{ ...S3, 'external-id': 'id' }, 'external-id', 'needs role-arn'],
  [{ ...S3, 'sse-customer-key': 'c2hvcnQ=' }, 'sse-customer-key', '32 bytes'],
  [{ ...S3, 'cert-file': 'a.pem' }, 'cert-file', 'needs key-file'],
  [
    { type: 'azurerm', account: 'a', container: 'c', 'access-key': 'k', 'sas-token': 't' },
    'sas-token',
    'cannot go with',
  ],
  [{ type: 'pg', url: 'host=db' }, 'url', 'postgres://'],
  [{ type: 'pg', url: 'postgres://kim:pass/word@db/states' }, 'url', 'percent-encode'],
  [{ ...KUBERNETES, namespaces: '../tf' }, 'namespaces', 'lower-case letters'],
  [{ ...KUBERNETES, kubeconfig: 'config' }, 'kubeconfig', 'cannot go with address'],
  [{ ...KUBERNETES, address: undefined, token: 't' }, 'token', 'needs address'],
  [{ type: 'gitlab', token: 't', projects: [] }, 'projects', 'at least one'],
  [{ type: 'local', path: '.', bucket: 'b' }, undefined, 'bucket'],
])('refuses %j', (settings, key, message) => {
  const { error } = sourceSettings.safeParse({ name: 'a', ...settings });
  expect(error!.issues.map((issue) => [issue.path[0], issue.message])).toEqual([
    [key, expect.stringContaining(message)],
  ]);
});

it.each([
  [{ 'ca-file': 'missing' }, 'Cannot read the ca-file of the source test'],
  [{ 'ca-file': 'text' }, 'not in PEM form'],
  [{ 'cert-file': 'cert', 'key-file': 'other-key' }, 'Cannot use the cert-file and key-file'],
])('says at the start what is wrong with %j', async (files, message) => {
  const folder = tempFolder({ text: 'text', cert: selfSigned().cert, 'other-key': selfSigned().key });
  await expect(openWith({ ...HTTP, ...files }, { folder })).rejects.toThrow(message);
});
