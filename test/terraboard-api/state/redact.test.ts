import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readDeclaration } from '../../../core/model/carriers.js';
import { REDACTED } from '../../../core/model/formats.js';
import { parseExact, stringifyExact } from '../../../terraboard-api/state/json.js';
import { createRedactor, redactionSettings } from '../../../terraboard-api/state/redact.js';
import { block, format4, resourceOf, stateOf } from '../../support/reading.js';
import { NAMES } from '../../support/states.js';

const SECRET = 'made-up-4f9a7c';
const KEY_TEXT = '-----BEGIN RSA PRIVATE KEY-----\nmade-up\n';
const defaults = createRedactor();
const redactorWith = (settings: object) => createRedactor(redactionSettings.parse(settings));
const dynamic = (value: unknown) => ({ value, type: ['map', 'string'] });

function redacted(attributes: Record<string, unknown>, type = 'any_thing', redactor = defaults) {
  const resource = resourceOf(type, parseExact(JSON.stringify(attributes)) as Record<string, unknown>);
  redactor.resource(resource);
  return resource.attributes;
}

function attributesOf(blocks: object[], outputs?: object) {
  return stateOf(format4(blocks, outputs)).resources.map(({ attributes }) => attributes);
}

describe('marks', () => {
  test('paths reach map keys and list positions, through dynamic wrappers, and into the output', () => {
    const input = dynamic({ list: ['a', 'b'], pin: 1234, none: null, plain: 'p' });
    const marks = [
      ['input', 'list', 1],
      ['input', 'pin'],
      ['input', 'none'],
      ['input', 'absent'],
    ];
    const expected = dynamic({ list: ['a', REDACTED], pin: REDACTED, none: null, plain: 'p' });
    expect(attributesOf([block('terraform_data', { input, output: input }, marks)])).toEqual([
      { input: expected, output: expected },
    ]);
  });

  test('a path that cannot be followed hides what it reached', () => {
    const intoSet = [
      [
        { type: 'get_attr', value: 'set' },
        { type: 'index', value: { value: { a: 1 } } },
      ],
    ];
    expect(
      attributesOf([
        block('a_b', { set: [{ a: 1 }] }, [], { sensitive_attributes: intoSet }),
        block('a_b', { text: 'x', pair: { type: 'string', value: 'y' } }, [
          ['text', 'inner'],
          ['pair', 'value'],
        ]),
        block('a_b', undefined, [['env', 0]], { attributes_flat: { 'env.0.x': 'x', 'env.1.x': 'y' } }),
      ]),
    ).toEqual([
      { set: REDACTED },
      { text: REDACTED, pair: { type: 'string', value: REDACTED } },
      { 'env.0.x': REDACTED, 'env.1.x': 'y' },
    ]);
  });

  test('an output of a whole machine or declaration makes secrets only of what they mark', () => {
    const vm = { id: 'i-0123456789', private_ip: '10.0.0.11', tags: { commit: '4f9a7c1e' }, bootstrap: SECRET };
    const host = { ...NAMES, id: 'a/b/c/web01', hostname: 'web01', labels: { tier: 'frontend' } };
    const blocks = [
      block('aws_instance', vm, [['bootstrap']]),
      block('kabang-resource_host', host),
      block('a_b', { copy: SECRET }),
    ];
    const withOutput = (value: unknown) => attributesOf(blocks, { all: { sensitive: true, value } });
    expect(withOutput({ vms: [vm], host })).toEqual([{ ...vm, bootstrap: REDACTED }, host, { copy: REDACTED }]);
  });

  test('a secret used as an instance key leaves the addresses, which stay distinct', () => {
    const keyed = { ...block('a_b', {}), module: `module.m["${SECRET}"]` };
    keyed.instances = [SECRET, 'pg://u:pw@db', 'plain'].map((index_key) => ({ ...keyed.instances[0]!, index_key }));
    const { resources } = stateOf(format4([keyed], { one: { sensitive: true, value: SECRET } }));
    expect(resources.map(({ address }) => address)).toEqual(
      ['(sensitive) 1', '(sensitive) 2', 'plain'].map((key) => `module.m["(sensitive) 1"].a_b.r0["${key}"]`),
    );
    expect(JSON.stringify(resources)).not.toMatch(/made-up|pw@/);
  });

  test('a marked value and its copy are gone from any shape, and nothing else is', () => {
    const step = fc.oneof(fc.constantFrom('__proto__', 'a.b', '', 'value', 'type', '0', 'x'), fc.constant(0));
    const nest = (path: (string | number)[], leaf: unknown) =>
      path.reduceRight((inner, key) => (key === 0 ? [inner] : { [key]: inner, kept: 'plain' }), leaf);
    fc.assert(
      fc.property(fc.array(step), fc.array(step), (marked, copied) => {
        const shape = (leaf: string) => ({
          a: nest(marked, leaf),
          b: nest(copied, leaf),
          c: JSON.stringify({ x: nest(copied, leaf) }),
        });
        const [attributes] = attributesOf([block('a_b', shape(SECRET), [['a', ...marked]])]);
        expect(JSON.stringify(attributes)).toBe(JSON.stringify(shape(REDACTED)));
      }),
    );
  });
});

describe('names', () => {
  test.each(
    `password admin_password dbPassword DB-PASSWORD2 PGPASSWORD cipassword DB_PASSWORD_PROD password_hash client_secret
    SECRET_KEY_BASE APIKey api.key x-api-key private_key_pem ansible_become_pass auth_token Authorization user_data_base64
    guestinfo.userdata kube_config_raw primary_connection_string env.0.variables.DB_PASSWORD credentials.0.login
    spring.datasource.password password_for_app_user DB_PASSWORD_SQL_SERVER dbpass sse_customer_key`.split(/\s+/),
  )('%s is a secret', (name) => {
    expect(redacted({ [name]: 'x', deep: [{ [name]: 5 }] })).toEqual({
      [name]: REDACTED,
      deep: [{ [name]: REDACTED }],
    });
  });

  test.each(
    `key key_name ssh_key_name public_key kms_key_id access_key_id token_ttl token_policies min_special secret_name secretRef
    password_length minimum_password_age private_ip private_key_file http_tokens bypass passive tokenizer secretary
    token_service secret_store_backend secrets.# credentials.%`.split(/\s+/),
  )('%s is not', (name) => {
    expect(redacted({ [name]: 'x' })).toEqual({ [name]: 'x' });
  });

  test('what tells nothing stays, and so do the types of dynamic attributes', () => {
    const quiet = {
      password: null,
      get_password_data: false,
      token: '',
      secrets: [],
      secret: [{ a: null }],
      psk: 'false',
    };
    expect(redacted(quiet)).toEqual(quiet);
    const type = ['object', { password: 'string' }];
    expect(redacted({ input: { value: { password: 'x' }, type } })).toEqual({
      input: { value: { password: REDACTED }, type },
    });
  });

  test('name and value pairs, nested, flat or in JSON text', () => {
    const shape = (value: string) => ({
      env: [
        { name: 'DB_PASSWORD', value },
        { Key: 'apiToken', Value: value },
        { name: 'PORT', value: '80' },
      ],
      'set.12.name': 'auth.password',
      'set.12.value': value,
      containers: JSON.stringify([{ environment: [{ name: 'API_KEY', value }] }]),
    });
    expect(redacted(shape('x'))).toEqual(shape(REDACTED));
  });

  test("the word after a flag in a command's list of words", () => {
    const shape = (value: string) => ({ args: ['--token', value, '--ask-pass', '-v', '--port', '80', 'token', 'a'] });
    expect(redacted(shape('x'))).toEqual(shape(REDACTED));
    const exempt = redactorWith({ exempt: { places: ['any_thing.args'] } });
    expect(redacted(shape('x'), 'any_thing', exempt)).toEqual(shape('x'));
  });

  test('known places', () => {
    expect(redacted({ name: 'a', value: 'x' }, 'aws_ssm_parameter')).toEqual({ name: 'a', value: REDACTED });
    expect(redacted({ 'data.a': 'x' }, 'kubernetes_secret_v1')).toEqual({ 'data.a': REDACTED });
    const remote = (value: string) => ({ backend: 's3', 'config.bucket': 'b', 'config.secret_key': value, vpc: value });
    expect(redacted(remote('x'), 'terraform_remote_state')).toEqual(remote(REDACTED));
  });
});

describe('text', () => {
  test.each([
    [KEY_TEXT, REDACTED],
    [btoa(KEY_TEXT), REDACTED],
    ['postgres://app:p@ss/w#rd@db:5432/x', 'postgres://app:(sensitive)@db:5432/x'],
    ['redis://:1234@a redis://u@s:pw@b', 'redis://:(sensitive)@a redis://u@s:(sensitive)@b'],
    ['jdbc:pg://db/x?password=a&ssl=true', 'jdbc:pg://db/x?password=(sensitive)&ssl=true'],
    ['A=1\nDB_PASSWORD=a b\ntoken = "c" # d', 'A=1\nDB_PASSWORD=(sensitive)\ntoken = "(sensitive)" # d'],
    ['https://made_up_4f9a7c4f9a7c4f9a7c@git/a', 'https://(sensitive)@git/a'],
    ['https://made_up_4f9a7c4f9a7c4f9a7c:x-oauth-basic@git/a', 'https://(sensitive):(sensitive)@git/a'],
    [`curl -d '{"token":"x","n":1}'`, `curl -d '{"token":"(sensitive)","n":1}'`],
    ['{"password": "x",}', '{"password": "(sensitive)",}'],
    ['env:\n- name: DB_PASSWORD\n  value: x\n', REDACTED],
    ['auth:\n  password: |\n    x\n', REDACTED],
    [`join --token ${'x'.repeat(10_000)} a`, 'join --token (sensitive) a'],
    ['<add key="Password" value="x"/>', REDACTED],
    ['<property><name>db.password</name> <value>x</value></property>', REDACTED],
    [`app '--password x' '--token y'`, `app '--password (sensitive)`],
    ['sh -c "a --password x" && b --token "y z"', 'sh -c "a --password (sensitive)'],
    ['sh -c "a --password \\"x y\\""', 'sh -c "a --password (sensitive)'],
    [
      'args:\n  - --password\n  - x\n  - --use-token\n  - -v',
      'args:\n  - --password\n  - (sensitive)\n  - --use-token\n  - -v',
    ],
    [
      'CMD ["app", "--use-token", "-v", "--password", "x"]',
      'CMD ["app", "--use-token", "-v", "--password", (sensitive)',
    ],
    ['app "--password" "x"', 'app "--password" (sensitive)'],
    ['<server><id>a</id><password>x</password></server>', REDACTED],
    ['<u:AdministratorPassword>\n<Value>x</Value>\n</u:AdministratorPassword>', REDACTED],
    ['login --user a --password x --port 1', 'login --user a --password (sensitive) --port 1'],
    [`Join -ApiKey 'x y' -Token "x"y; ls`, 'Join -ApiKey (sensitive) -Token (sensitive) ls'],
    ['join --token \\\n  x', 'join --token \\\n  (sensitive)'],
    ['["join", "--token", "x"]', '["join","--token","(sensitive)"]'],
    ['{"n": 9007199254740993, "token": "x"}', '{"n":9007199254740993,"token":"(sensitive)"}'],
    [`${'['.repeat(300)}"x"${']'.repeat(300)}`, REDACTED],
  ])('case %# loses its secret', (text, expected) => {
    expect(redacted({ text })).toEqual({ text: expected });
  });

  test.each([
    '-----BEGIN CERTIFICATE-----\nx\n',
    'ssh://git@example.com:22/x',
    'docker://registry:5000/app@sha256:1',
    'http://[::1]:80/a@b',
    'https://a:1 mail@example.com',
    '{ "spaced":  [1, 2] }',
    '[datastore] "disk" [1]',
    'token_ttl=60',
    'Token: rotated monthly',
    'Send <token> to <b>us</b>',
    '<password></password><secret>true</secret><tokenTtl>60</tokenTtl>',
    'join --token-file /etc/t --ask-pass --use-token false --password | tee a',
    'a one-time-token for you',
    'git://ssh://u:(sensitive)@host',
  ])('%s stays', (text) => {
    expect(redacted({ text })).toEqual({ text });
  });
});

describe('declarations', () => {
  const asTriggers = (fields: object) =>
    Object.fromEntries(
      Object.entries(fields).map(([key, value]) => [key, typeof value === 'string' ? value : JSON.stringify(value)]),
    );

  /** The same declaration in each carrier, with one path marked, or all of it. */
  function carriers(kind: string, fields: Record<string, unknown>, mark?: string[]) {
    const input = { kabang_resource: kind, ...NAMES, ...fields };
    const id = Object.values({ ...NAMES, hostname: fields.hostname }).join('/');
    return [
      block(`kabang-resource_${kind}`, { ...NAMES, ...fields, id }, mark && [mark]),
      block('null_resource', { triggers: asTriggers(input) }, mark && [['triggers', ...mark]]),
      block('terraform_data', { input: dynamic(input), output: dynamic(input) }, mark && [['input', ...mark]]),
    ];
  }

  function problemsOf(resource: Parameters<typeof readDeclaration>[0]) {
    return readDeclaration(resource)?.problems.map(({ path }) => path.join('.'));
  }

  test('own fields are spared by names and copies, labels are not, and all carriers read alike', () => {
    const fields = {
      zone: 'copied-zone',
      metrics: { token: 9090 },
      keys: ['copied-zone', KEY_TEXT],
      domains: ['https://u:made-up@a.example', 'b.example'],
      labels: { password: 'made-up', copy: SECRET, tier: 'web' },
    };
    const outputs = { all: { sensitive: true, value: [SECRET, 'copied-zone', 'application'] } };
    const state = stateOf(format4(carriers('application', fields), outputs));
    expect(JSON.stringify(state)).not.toContain('made-up');
    for (const resource of state.resources) {
      expect(readDeclaration(resource)?.fields).toEqual({
        ...NAMES,
        zone: 'copied-zone',
        metrics: { token: 9090 },
        keys: ['copied-zone'],
        domains: ['b.example'],
        labels: { tier: 'web' },
      });
      expect(problemsOf(resource)).toEqual(['labels.copy', 'labels.password', 'domains.0', 'keys.1']);
    }
  });

  test('a marked field survives neither in the id nor in the output, however short', () => {
    const state = stateOf(format4(carriers('host', { hostname: 'db7' }, ['hostname'])));
    expect(JSON.stringify(state)).not.toContain('db7');
    expect(state.resources.map(problemsOf)).toEqual([['hostname'], ['hostname'], ['hostname']]);
  });

  test('marked whole, a declaration raises findings instead of vanishing', () => {
    const state = stateOf(format4(carriers('host', { hostname: 'db7' }, [])));
    expect(JSON.stringify(state)).not.toMatch(/db7|shop/);
    for (const resource of state.resources) {
      expect(problemsOf(resource)).toEqual(['project', 'service', 'application', 'hostname']);
    }
  });

  test("a user's place reaches a field, its id and its output", () => {
    const places = ['kabang-resource_host.hostname', 'null_resource.triggers', 'terraform_data.input.hostname'];
    const state = stateOf(format4(carriers('host', { hostname: 'db7' })), { redactor: redactorWith({ places }) });
    expect(JSON.stringify(state)).not.toContain('db7');
    for (const resource of state.resources) expect(problemsOf(resource)).toContain('hostname');
  });
});

describe('settings', () => {
  test('names and places can be added and exempted', () => {
    const redactor = redactorWith({
      names: 'license_code',
      places: ['acme_*.disk.serial'],
      exempt: { names: ['page_token'], places: ['acme_vm.user_data', 'terraform_remote_state.outputs.vpc'] },
    });
    const shape = (value: string) => ({
      oldLicenseCode: value,
      disk: [{ serial: value, size: 1 }],
      'disk.3.serial': value,
      'page_token.0.password': value,
      pageToken: 'shown',
      user_data: 'shown',
    });
    expect(redacted(shape('x'), 'acme_vm', redactor)).toEqual(shape(REDACTED));
    const remote = (other: unknown) => ({ outputs: dynamic({ vpc: 'vpc-1', other }) });
    expect(redacted(remote(['x']), 'terraform_remote_state', redactor)).toEqual(remote(REDACTED));
  });

  test('no exemption shows a marked value or a private key', () => {
    const redactor = redactorWith({ exempt: { names: ['a', 'b'], places: ['a_b.a', 'a_b.b'] } });
    const { resources } = stateOf(format4([block('a_b', { a: 'x', b: KEY_TEXT }, [['a']])]), { redactor });
    expect(resources[0]?.attributes).toEqual({ a: REDACTED, b: REDACTED });
  });

  test.each([
    { name: ['x'] },
    { exempt: { place: [] } },
    { places: ['nodot'] },
    { places: ['a.b.0.c'] },
    { names: ['*_pin'] },
  ])('%j is refused', (settings) => expect(redactionSettings.safeParse(settings).success).toBe(false));

  test('the fingerprint follows the rules', () => {
    expect(redactorWith({}).fingerprint).toBe(defaults.fingerprint);
    const variants = [{}, { names: 'a' }, { places: 'a.b' }, { exempt: { names: 'a' } }, { exempt: { places: 'a.b' } }];
    expect(new Set(variants.map((settings) => redactorWith(settings).fingerprint)).size).toBe(variants.length);
  });

  test('new rules apply to a stored output', () => {
    const output = { name: 'pin', module: '', sensitive: false, value: '1234' };
    defaults.again({ resources: [], outputs: [output] });
    expect(output.value).toBe('1234');
    redactorWith({ places: 'output.pin' }).again({ resources: [], outputs: [output] });
    expect(output.value).toBe(REDACTED);
  });
});

test('redacting twice changes nothing more', () => {
  const pieces = [
    'a://',
    'u',
    ':',
    '@',
    '/',
    '?',
    '&',
    'password',
    '=',
    ' ',
    '\n',
    '"',
    '{"token":',
    '}',
    '1',
    '--token',
    ' --token ',
    '<token>',
    '</token>',
  ];
  const text = fc.string({ unit: fc.constantFrom(...pieces) });
  const key = fc.constantFrom('password', 'name', 'value', 'type', 'input', 'labels', 'kabang_resource', '__proto__');
  const value = fc.anything({ key, values: [text, key, fc.constantFrom(null, 'string', 'host', 1)], maxDepth: 3 });
  const type = fc.constantFrom('a_b', 'terraform_data', 'kabang-resource_host', 'terraform_remote_state');
  fc.assert(
    fc.property(fc.dictionary(key, value), type, (attributes, chosen) => {
      const once = redacted(attributes, chosen);
      expect(stringifyExact(redacted(once, chosen))).toBe(stringifyExact(once));
    }),
    { numRuns: 500 },
  );
});

test("in a declaration's own fields, names count only inside a URL", () => {
  const fields = {
    ...NAMES,
    description: 'See https://wiki/login and set token=off, or pass --token off',
    outbounds: ['docker://nginx:1.25@sha256:4f9a', 'https://deploy@git/a'],
  };
  const withDomain = (domain: string) => ({ ...fields, domains: [domain] });
  expect(redacted(withDomain('https://a/?token=x'), 'kabang-resource_application')).toEqual(withDomain(REDACTED));
});
