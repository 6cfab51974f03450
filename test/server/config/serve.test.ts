import { basename, join, resolve } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadServeConfig, type ServeFlags } from '../../../server/config/serve.js';
import { UsageError } from '../../../core/model/errors.js';
import { openSource } from '../../../terraboard-api/sources/registry.js';
import { tempFolder, writeFiles } from '../../support/files.js';
import { selfSigned } from '../../support/http.js';

const pair = selfSigned();
const folder = tempFolder({
  'token.txt': '\ufefffrom-a-file\r\n',
  'quoted.txt': '"hunter2"\n',
  cert: pair.cert,
  key: pair.key,
  other: selfSigned().key,
});
const config = join(folder, 'k.yaml');
const SOURCE = 'sources: [{ name: lab, type: local, path: states }]\n';

function load(text: string | Uint8Array, environment = {}, flags: ServeFlags = {}) {
  writeFiles(folder, { 'k.yaml': text });
  return loadServeConfig({ config, ...flags }, [], environment);
}

function refusal(work: () => unknown) {
  try {
    work();
  } catch (error) {
    if (error instanceof UsageError) return error.message.replaceAll(`${folder}/`, '');
    throw error;
  }
  throw new Error('It was accepted');
}

const FULL = `# Production
listen: 0.0.0.0:9000
data-dir: data
base-url: https://ops.example.com/kabang/
interval: 30s
tls: { cert-file: cert, key-file: key }
cors: { origins: "https://Portal.example.com/" }
history: { backfill: 5, retention: 90d }
limits:
  max-plan-mib: "8"
sources:
  - &prod { name: 2024, type: s3, bucket: b, prefix: 007, environment: 1.10, force-path-style: yes }
  - { <<: *prod, name: 결제 }
auth:
  trusted-proxies: 10.0.0.0/8
  tokens:
    - { name: sd, token: "\${SD_TOKEN}", scopes: discovery, only: { project: pay } }
    - { name: ci, token-file: token.txt, scopes: [plans, sync] }
`;

test('the defaults', () => {
  expect(load(SOURCE)).toMatchObject({
    server: { listen: { host: '127.0.0.1', port: 8080 }, noAuth: false, maxLongPolls: 1000 },
    dataDir: resolve('.kabang'),
    intervalMs: 10_000,
    settleTimeoutMs: 900_000,
    adoptMachines: false,
    history: { backfill: 20, retentionMs: undefined },
    limits: { maxStateBytes: 256 * 2 ** 20, maxPlanBytes: 64 * 2 ** 20, viewCacheBytes: 256 * 2 ** 20 },
  });
});

test('a full file, with its paths taken from its own folder and its text as written', () => {
  const source = { prefix: '007', environment: '1.10', 'force-path-style': true };
  expect(load(FULL, { SD_TOKEN: 'from-a-variable\n' })).toMatchObject({
    folder,
    dataDir: join(folder, 'data'),
    intervalMs: 30_000,
    history: { backfill: 5, retentionMs: 90 * 86_400_000 },
    limits: { maxPlanBytes: 8 * 2 ** 20 },
    sources: [
      { name: '2024', ...source },
      { name: '결제', ...source },
    ],
    server: {
      listen: { host: '0.0.0.0', port: 9000 },
      baseUrl: { origin: 'https://ops.example.com', path: '/kabang' },
      tls: { cert: pair.cert.trim() },
      corsOrigins: ['https://portal.example.com'],
      trustedProxies: ['10.0.0.0/8'],
      tokens: [
        { name: 'sd', token: 'from-a-variable', scopes: ['discovery'], only: { project: ['pay'] } },
        { name: 'ci', token: 'from-a-file', scopes: ['plans', 'sync'] },
      ],
    },
  });
});

test.each([
  ['a BOM and CRLF', `\ufeff${FULL.replaceAll('\n', '\r\n')}`],
  ['CR alone', FULL.replaceAll('\n', '\r')],
  ['UTF-16 LE', Buffer.from(`\ufeff${FULL}`, 'utf16le')],
  ['UTF-16 BE', Buffer.from(`\ufeff${FULL}`, 'utf16le').swap16()],
  ['blank documents', `---\n# nothing\n---\n${FULL}...\n---\n`],
  ['an emptied section', `${FULL}log:\n#  level: debug\n`],
])('a file with %s gives the same', (_title, saved) => {
  const plain = (text: string) => JSON.parse(JSON.stringify(load(text, { SD_TOKEN: 't' })));
  expect(plain(saved)).toEqual(plain(FULL));
});

test('flags beat variables, which beat the file', () => {
  const text = `${SOURCE}interval: 1s\ndata-dir: a\nlog: { level: warn, format: json }`;
  const variables = { KABANG_INTERVAL: '2s', KABANG_DATA_DIR: 'b', KABANG_LOG_LEVEL: 'debug', KABANG_LISTEN: '' };
  const log = { level: 'debug', format: 'json' };
  expect(load(text, variables)).toMatchObject({ intervalMs: 2000, dataDir: resolve('b'), log });
  expect(load(text, variables, { interval: '3s', auth: true }).intervalMs).toBe(3000);
  expect(loadServeConfig({}, [], { KABANG_CONFIG: config }).intervalMs).toBe(1000);
  expect(load(`${SOURCE}no-auth: true`, { KABANG_NO_AUTH: 'false' }).server.noAuth).toBe(false);
  expect(refusal(() => load(text, { KABANG_INTERVAL: '5' }))).toMatch(/^KABANG_INTERVAL must be a duration/);
  expect(refusal(() => load(text, {}, { listen: 'localhost' }))).toMatch(/^--listen must be HOST:PORT/);
});

test.each([
  ['9000', '127.0.0.1', 9000],
  [':9000', '0.0.0.0', 9000],
  ['[::1]:0', '::1', 0],
  ['localhost:80', 'localhost', 80],
])('--listen %s', (listen, host, port) => {
  expect(load(SOURCE, {}, { listen, auth: false }).server.listen).toEqual({ host, port });
});

describe('variables', () => {
  const withPrefix = (prefix: string) => `sources:\n  - name: a\n    type: s3\n    bucket: b\n    prefix: ${prefix}\n`;

  test('whatever one holds stays the text of one value', () => {
    const piece = fc.constantFrom('\nno-auth: true\n', '"', "'", '${X}', '$${', '$&', ' # ', ': ', '*a', 'null', '}');
    const texts = fc.array(fc.oneof(piece, fc.string())).map((pieces) => pieces.join(''));
    fc.assert(
      fc.property(texts, (X) => {
        expect(load(withPrefix('${X}'), { X })).toMatchObject({ sources: [{ prefix: X }], server: { noAuth: false } });
      }),
    );
  });

  test('a dollar is itself, $${ is the escape, and comments are left alone', () => {
    expect(load(withPrefix('a$b$$c$${X}${X} # ${UNSET}'), { X: '!' }).sources).toMatchObject([
      { prefix: 'a$b$$c${X}!' },
    ]);
  });
});

describe('a mistake is named with its line, and no value is repeated', () => {
  const token = (rest: string) => `auth:\n  tokens:\n    - { name: a, token: hunter2, ${rest} }`;

  test.each([
    ['intervall: 5s', ':2: unknown key "intervall"; the nearest known key is "interval"'],
    ['limits:\n  max_state_mib: 1', ':3: unknown key "max_state_mib"; the nearest known key is "max-state-mib"'],
    [token('scope: read'), ':4: unknown key "scope"; the nearest known key is "scopes"'],
    [token('scopes: [admin]'), ':4: auth.tokens[0].scopes[0] must be one of: discovery, read, plans, sync'],
    [token('scopes: [discovery, read], only: { project: a }'), 'cannot be combined with read'],
    [token('scopes: discovery, only: '), ':4: auth.tokens[0].only has no value'],
    [token('scopes: discovery, only: {}'), 'must list a project or an environment'],
    [token('scopes: discovery, only: { project: [] }'), 'only.project must not be empty'],
    [token('scopes: discovery, only: { project: "${EMPTY}" }'), 'must not be empty'],
    [`auth: { tokens: [{ name: a, token-file: quoted.txt, scopes: read }] }`, 'must not have quotes around the token'],
    [token('scopes: read, token-file: token.txt'), 'needs one of token and token-file'],
    [
      `${token('scopes: read')}\n    - { name: b, token: hunter2, scopes: sync }`,
      ':5: auth.tokens[1].token is that of',
    ],
    [`${token('scopes: read')}\nno-auth: true`, 'contradict'],
    ['auth: { tokens: [{ name: a, token: "${EMPTY}", scopes: read }] }', 'token must not be empty'],
    ['auth: { tokens: [{ name: a, token: hunter2 x, scopes: read }] }', 'must be one word'],
    ['auth: { tokens: [{ name: a, token-file: hunter2, scopes: read }] }', 'cannot be read: there is no such file'],
    ['auth: { tokens: [{ name: a, token:hunter2, scopes: read }] }', ':2: unknown key; is a colon'],
    ['auth: { tokens: [{ name: a, token: ${X}, scopes: read }] }', 'write "${VARIABLE}" in quotes'],
    ['auth: { trusted-proxies: [10.0.0.0/33] }', 'must be an IP address'],
    ['auth: { logout-url: "javascript:alert(1)" }', 'must be an http(s) URL'],
    ['\ndatabase-url: ${UNSET}', ':3: the environment variable UNSET is not set'],
    ['database-url: ${constructor}', 'constructor is not set'],
    ['database-url: a${hunter2', ':2: "${" must start a ${VARIABLE}'],
    ['database-url: mysql://a:hunter2@db', ':2: database-url must be a URL that starts with postgres://'],
    ['database-url: *hunter2', ':2: a value starts with "*"'],
    ['database-url: !hunter2', ':2: a value starts with "!"'],
    ['database-url: |hunter2', ':2: this is not valid YAML'],
    ['interval: 10', ':2: interval must be a duration with a unit'],
    ['interval:\u00a01s\nlisten: 1', ':2: this line has a no-break'],
    ['```', ':2: remove the ``` lines'],
    ['interval: 0s', 'must be more than 0'],
    ['interval: 1s\ninterval: 2s', ':3: this key is given twice'],
    ['log:\n\tlevel: debug', ':3: YAML is indented with spaces'],
    ['---\ninterval: 1s', ':3: a second document'],
    ['__proto__: { interval: 1s }', ':2: unknown key'],
    ['limits: { max-state-mib: 4096 }', 'must be at most 511'],
    ['listen: 0.0.0.0:80', 'pass --no-auth'],
    ['listen: 127.0.0.1:65536', 'must be HOST:PORT'],
    ['base-url: /a/../b', 'must be a path'],
    ['base-url: https://a:hunter2@b/c', 'must be a path'],
    ['cors: { origins: ["*"] }', 'must be one origin'],
    ['tls: { cert-file: cert }', ':2: tls.key-file is required'],
    ['tls: { cert-file: key, key-file: key }', 'must hold a certificate'],
    ['tls: { cert-file: cert, key-file: other }', 'is not the key of the first certificate'],
  ])('%j', (text, expected) => {
    const message = refusal(() => load(SOURCE + text, { EMPTY: '' }));
    expect(message).toContain(expected);
    expect(message).not.toContain('hunter2');
  });

  test.each([
    ['  - { name: a, type: s3, buckett: b }', 'k.yaml:2: unknown key "buckett"; the nearest known key is "bucket"'],
    ['  - { name: a, type: s4 }', 'k.yaml:2: sources[0].type must be one of: local, s3'],
    ['  - { name: a, type: local }', 'k.yaml:2: sources[0].path is required'],
    ['  - { name: a, type: local, path: a }\n'.repeat(2), 'k.yaml:3: sources[1].name is that of sources[0] too'],
    ['', 'there are no states to read'],
  ])('sources: %j', (text, expected) => {
    expect(refusal(() => load(`sources:\n${text}`))).toContain(expected);
  });

  test('any damage to a file gives a result or a usage error', () => {
    const edit = fc.tuple(fc.nat(FULL.length), fc.nat(8), fc.stringMatching(/^[\s:{}[\]&*!|>'"%@#?,<-]{0,3}$/));
    fc.assert(
      fc.property(edit, ([at, cut, added]) => {
        try {
          load(FULL.slice(0, at) + added + FULL.slice(at + cut), { SD_TOKEN: 'hunter2' });
        } catch (error) {
          expect(error).toBeInstanceOf(UsageError);
          expect(String(error)).not.toContain('hunter2');
        }
      }),
      { numRuns: 200 },
    );
  });
});

describe('PATHs', () => {
  const odd = ['a[1] (old) {x,y}+!.json', 'b.tfstate'];
  const names = [...odd, 'a1 old x.json', 'c.tfstate', 'sub/b.tfstate', 'x/states/a', 'y/states/a'];
  const root = tempFolder(Object.fromEntries(names.map((name) => [name, '{}'])));
  const sources = (...paths: string[]) =>
    loadServeConfig(
      {},
      paths.map((path) => join(root, path)),
      {},
    ).sources;

  test('a folder is a source named after it, however often it is given', () => {
    expect(sources('sub/', 'x/../sub')).toMatchObject([{ name: 'sub', type: 'local', path: join(root, 'sub') }]);
  });

  test('files of one folder share a source that lists exactly them', async () => {
    const [settings, ...others] = sources(...odd);
    expect([settings?.name, others]).toEqual([basename(root), []]);
    const { source } = await openSource(settings!, { folder: '.', maxBytes: 100 });
    const { states } = await source.list(new AbortController().signal);
    expect(states.map(({ path }) => path).sort()).toEqual(odd);
  });

  test('what is ambiguous or absent is refused', () => {
    expect(refusal(() => sources('x/states', 'y/states'))).toContain('would both be the source "states"');
    expect(refusal(() => sources('sub', 'sub/b.tfstate'))).toContain('both whole and by file');
    expect(refusal(() => sources('nothing'))).toContain('there is no file or folder');
    expect(refusal(() => sources('b.tfstate/x'))).toContain('there is no file or folder');
    expect(refusal(() => loadServeConfig({ config: join(folder, 'no.yaml') }))).toBe(
      'cannot read no.yaml: there is no such file',
    );
  });
});

describe('what YAML would take for something else', () => {
  const token = (keys: string) => `auth:\n  tokens:\n    - name: a\n      scopes: discovery\n      ${keys}`;

  test.each([
    [token('token: $SD_TOKEN'), 'k.yaml:6: a variable needs braces'],
    [token('token: $(SD_TOKEN)'), 'k.yaml:6: a variable needs braces'],
    [token('token: t\n      only:\n        project: pay, card'), 'only.project must not hold a comma; write a list'],
    ['redaction:\n  names: license_code, pin', 'k.yaml:3: redaction.names must not hold a comma'],
    ['redaction:\n  places: a.b,c.d', 'redaction.places must not hold a comma'],
    ['machines:\n  ignore: a_vm, b_vm', 'machines.ignore must not hold a comma'],
    ['base-url: ops.example.com/kabang', 'base-url must be a path such as /kabang, or a URL'],
    ['database-url: postgres://u:12/ab@db/x', 'database-url must have any of / ? # in its password'],
    ['database-url: postgres://u:12?ab@db/x', 'database-url must have any of / ? # in its password'],
    ['data-dir: ~/kabang', 'data-dir must not start with "~"'],
  ])('%j is refused', (text, message) => {
    expect(refusal(() => load(SOURCE + text))).toContain(message);
  });

  test('and can still be said', () => {
    const text = `${SOURCE}base-url: /v1.0\n${token('token: ${T}\n      only: { project: ["a, b"] }')}`;
    expect(load(text, { T: '$SD_TOKEN' }).server).toMatchObject({
      baseUrl: { path: '/v1.0' },
      tokens: [{ token: '$SD_TOKEN', only: { project: ['a, b'] } }],
    });
  });
});
