import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadServeConfig, serveSchema } from '../../server/config/serve.js';
import { importTerraboard, toYaml } from '../../migrate/terraboard/import.js';
import { tempFolder, writeFiles } from '../support/files.js';
import { kabang } from '../support/kabang.js';

const folder = tempFolder();
const file = join(folder, 'terraboard.yml');

function convert(text: string | Uint8Array | undefined, environment = {}) {
  if (text !== undefined) writeFiles(folder, { 'terraboard.yml': text });
  const imported = importTerraboard(text === undefined ? [] : [file], environment, serveSchema('.'));
  const yaml = toYaml(imported);

  /** Loads what was printed, with each variable set to its own name unless it is given. */
  function load(given = {}) {
    writeFiles(folder, { 'kabang.yaml': yaml });
    const named = Object.fromEntries(Object.keys(imported.variables).map((name) => [name, name]));
    return loadServeConfig({ config: join(folder, 'kabang.yaml') }, [], { ...named, ...given });
  }

  return { ...imported, yaml, load };
}

const FULL = `
provider: { no-versioning: true, no-locks: false }
log: { level: fatal, format: plain }
database: { host: pg.internal, user: tb, password: secret-db, sync-interval: 5, no-sync: true }
web: { port: 9090, swagger-port: 9091, base-url: /terraboard/, logout-url: /bye }
aws:
  - access-key: secret-id
    secret-access-key: secret-one
    region: $REGION
    endpoint: http://127.0.0.1:9000/
    dynamodb-table: locks
    s3:
      - { bucket: states, key-prefix: prod/, file-extension: .json, force-path-style: true }
      - bucket: states
        key-prefix:
        colour: blue
  - access-key: \${AWS_ACCESS_KEY_ID}
    secret-access-key: secret-two
    s3: [{ bucket: other, file-extension: [.tfstate, .state] }]
  - { app-role-arn: "arn:aws:iam::1:role/r", external-id: secret-ext, access-key: secret-unused, s3: [{ bucket: third }] }
gcp:
  - { gcs-bucket: [one, two], gcp-sa-key-path: /keys/sa.json }
tfe:
  - { token: secret-tfe, organization: bank }
  - { organization: forgotten }
gitlab:
  - { address: "https://git.example.com", token: $GL }
`;

test('every backend and setting is carried over, and loads', () => {
  const config = convert(FULL).load({ REGION: 'eu-west-1' });
  expect(config).toMatchObject({
    server: { listen: { host: '127.0.0.1', port: 9090 }, baseUrl: { path: '/terraboard' } },
    log: { level: 'error', format: 'text' },
    intervalMs: 300_000,
    logoutUrl: '/bye',
    databaseUrl: 'postgres://tb:DB_PASSWORD@pg.internal:5432/gorm?sslmode=require&uselibpqcompat=true',
  });
  expect(config.sources).toMatchObject([
    {
      name: 'states',
      prefix: 'prod/',
      include: ['*.json'],
      region: 'eu-west-1',
      'force-path-style': true,
      'dynamodb-table': 'locks',
      'dynamodb-endpoint': 'http://127.0.0.1:9000/',
      'access-key': 'AWS_ACCESS_KEY_ID_2',
      versions: false,
      locks: true,
    },
    { name: 'states-2', prefix: '', include: ['*.tfstate'], 'secret-access-key': 'AWS_SECRET_ACCESS_KEY' },
    { name: 'other', 'access-key': 'AWS_ACCESS_KEY_ID', 'secret-access-key': 'AWS_SECRET_ACCESS_KEY_2' },
    { name: 'third', 'role-arn': 'arn:aws:iam::1:role/r', 'external-id': 'AWS_EXTERNAL_ID' },
    { name: 'one', type: 'gcs', 'credentials-file': '/keys/sa.json' },
    { name: 'two', type: 'gcs' },
    { name: 'bank', type: 'tfe', organization: 'bank', token: 'TFE_TOKEN' },
    { name: 'gitlab', address: 'https://git.example.com', token: 'GL' },
  ]);
});

test('no secret is printed, and what is left out is listed', () => {
  const { yaml, notes, variables } = convert(FULL);
  expect(yaml + notes.join()).not.toMatch(/secret-(?!access)/);
  expect(variables.AWS_SECRET_ACCESS_KEY_2).toContain('aws[1].secret-access-key');
  for (const part of [':16: aws[0].s3[1].colour', 'tfe[1]', 'no-sync', 'swagger-port', 'aws[2]', '0.0.0.0:9090']) {
    expect(notes.join('\n')).toContain(part);
  }
});

test('a file saved on Windows gives the same', () => {
  expect(convert(Buffer.from(`\ufeff${FULL.replaceAll('\n', '\r\n')}`, 'utf16le')).yaml).toBe(convert(FULL).yaml);
});

test('variables, in the shell or in a file, keep their names', () => {
  const keys = { AWS_ACCESS_KEY_ID: 'id-1', AWS_SECRET_ACCESS_KEY: 'pa$word' };
  const variables = { ...keys, AWS_BUCKET: 'b', AWS_FILE_EXTENSION: '.a,.b', AWS_REGION: '' };
  const { yaml, load } = convert(undefined, variables);
  expect(yaml).not.toContain('pa$word');
  expect(load(keys).sources).toMatchObject([{ bucket: 'b', include: ['*.a', '*.b'], 'secret-access-key': 'pa$word' }]);
  const lines = Object.entries(variables).map(([name, value]) => `export ${name}="${value}"\r\n`);
  expect(convert(`# Terraboard\r\n${lines.join('')}`).yaml).toBe(yaml);
});

test("a shell's CONFIG_FILE is followed", () => {
  expect(convert(FULL).yaml).toBe(convert(undefined, { CONFIG_FILE: file }).yaml);
});

test('any text stays that text', () => {
  const piece = fc.oneof(fc.constantFrom('${X}', '$${', '$', '\n', ': ', ' #', 'null', '~'), fc.string());
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const prefix = pieces.join('');
      expect(convert(undefined, { AWS_BUCKET: 'b', AWS_KEY_PREFIX: prefix }).load().sources).toMatchObject([
        { prefix },
      ]);
    }),
  );
});

test.each([
  ['web: { port: 80 }', 'found no backend'],
  ['tfe: [{ token: t }]', 'organization of the backend "tfe" is missing'],
  ['gitlab: [{ token: t, address: git.example.com }]', 'address of the backend "gitlab" must be a URL'],
  ['gitlab: [{ token: t }]\nlog: { level: loud }', 'log.level must be one of'],
  ['\nweb: [1]', 'terraboard.yml:2: web must be a mapping'],
])('%j is refused', (text, message) => {
  expect(() => convert(text)).toThrow(message);
});

test('the command prints JSON on request', async () => {
  const { configuration } = convert(FULL);
  const { stdout } = await kabang(['import', 'terraboard', file, '--json']);
  expect(JSON.parse(stdout).configuration).toEqual(configuration);
});

test('a file of variables keeps its references, and a bare endpoint means https', () => {
  const lines =
    'AWS_BUCKET=b\nAWS_REGION=$REGION\nAWS_KEY_PREFIX=${STAGE}/a\nAWS_ENDPOINT=s3.example.com\nDB_PASSWORD=$ecret';
  const { configuration, variables } = importTerraboard(
    [join(tempFolder({ env: lines }), 'env')],
    {},
    serveSchema('.'),
  );
  expect(configuration.sources).toMatchObject([
    { region: '${REGION}', prefix: '${STAGE}/a', endpoint: 'https://s3.example.com' },
  ]);
  expect(Object.keys(variables).sort()).toEqual(['DB_PASSWORD', 'REGION', 'STAGE']);
});
