import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readDeclaration } from '../../../core/model/carriers.js';
import { REDACTED } from '../../../core/model/formats.js';
import { discover } from '../../../terraboard-api/state/discover.js';
import { base64, hex, madeUp, uuid } from '../../support/made-up.js';
import { block, documentOf, format4, stateOf } from '../../support/reading.js';
import { NAMES } from '../../support/states.js';

const SECRET = `${madeUp('first', 8)}&a/b+ "c${madeUp('second', 8)}`;
const PLAIN = madeUp('plain', 16);

type Source = { blocks?: object[]; outputs?: object };

const marked = (value: unknown): Source => ({ blocks: [block('a_b', { x: value }, [['x']])] });
const output = (value: unknown, name = 'out'): Source => ({ outputs: { [name]: { sensitive: true, value } } });
const unmarked = (type: string, attributes: object): Source => ({ blocks: [block(type, attributes)] });
const remote = (value: object) => unmarked('terraform_remote_state', { outputs: { value, type: ['map', 'string'] } });

/** What is left of some attributes, in a state that has the source after them. */
function beside({ blocks = [], outputs }: Source, attributes: object, type = 'any_thing') {
  return stateOf(format4([block(type, attributes), ...blocks], outputs)).resources[0]!;
}
const copyBeside = (source: Source, copy: unknown) => beside(source, { copy }).attributes.copy;

describe('a secret is hidden wherever it recurs', () => {
  test('in a deposed object too', () => {
    const attributes = { pin: 'its-own', password: 'by-name', copy: `a${PLAIN}`, kept: 'plain-text' };
    const { deposed } = stateOf(
      format4([block('a_b', attributes, [['pin']], { deposed: 'abcd1234' }), ...marked(PLAIN).blocks!]),
    );
    expect(deposed![0]!.attributes).toEqual({
      pin: REDACTED,
      password: REDACTED,
      copy: `a${REDACTED}`,
      kept: 'plain-text',
    });
  });

  test.each(
    Object.entries({
      'a mark': marked(PLAIN),
      'a mark on a deposed object': { blocks: [block('a_b', { x: PLAIN }, [['x']], { deposed: 'abcd1234' })] },
      'a generated password': unmarked('random_password', { result: PLAIN }),
      'a sensitive output': output(PLAIN),
      'a member of one': output({ all: [PLAIN] }),
      'a URL in one': output(`postgres://app:${PLAIN}@db/shop`),
      'a cross-stack output': output(PLAIN, 'cross-stack-output-random_passworddbresult'),
      'a remote state': remote({ anything: PLAIN }),
      'a name': unmarked('a_b', { password: PLAIN }),
      'a name in JSON text': unmarked('a_b', { settings: JSON.stringify({ token: PLAIN }) }),
      'a hidden script': unmarked('a_b', { user_data: base64(`#!/bin/sh\nDB_PASSWORD=${PLAIN} ./install\n`) }),
      'a kind': unmarked('kubernetes_secret', { data: { x: base64(PLAIN) } }),
      'a list of words': unmarked('a_b', { args: ['--token', PLAIN] }),
      XML: unmarked('a_b', { settings: `<password>${PLAIN}</password>` }),
    }),
  )('known from %s', (_, source) => {
    expect(copyBeside(source, [PLAIN, `a${PLAIN}b`])).toEqual([REDACTED, `a${REDACTED}b`]);
  });

  test.each([
    [`use ${SECRET} here`, `use ${REDACTED} here`],
    [`jdbc:pg://db/x?password=${SECRET}&ssl=true`, `jdbc:pg://db/x?password=${REDACTED}&ssl=true`],
    [`https://a/?q=${encodeURIComponent(SECRET)}`, REDACTED],
    [`https://a/?${new URLSearchParams({ q: SECRET }).toString()}`, REDACTED],
    [`pg://app:${encodeURIComponent(SECRET)}@db`, `pg://app:${REDACTED}@db`],
    [`x = ${JSON.stringify(SECRET).replace('&', '\\u0026')}`, REDACTED],
    [`<a>${SECRET.replace('&', '&amp;').replace('"', '&quot;')}</a>`, REDACTED],
    [JSON.stringify({ a: `${SECRET}!`, b: 1 }), `{"a":"${REDACTED}!","b":1}`],
    ...['', 'u', 'u:'].map((before) => [`x: ${base64(before + SECRET)}`, `x: ${REDACTED}`]),
    [base64(base64(SECRET)), REDACTED],
  ])('in %j', (text, expected) => expect(copyBeside(marked(SECRET), text)).toBe(expected));

  test.each(['hunter2', 'Zq7xK2', '482913', 'qwerty'])('%s, though it is short', (short) => {
    expect(copyBeside(marked(short), [short, base64(short)])).toEqual([REDACTED, REDACTED]);
  });

  test('inside a block that is called what a name is', () => {
    expect(copyBeside(remote({ conn: PLAIN }), { database: { login: PLAIN } })).toEqual({
      database: { login: REDACTED },
    });
  });

  test('a chosen password: from a remote state, and even in a tag if it is marked', () => {
    expect(copyBeside(remote({ conn: 'Winter2024' }), 'setup Winter2024')).toBe(`setup ${REDACTED}`);
    expect(copyBeside(marked('Winter2024'), { tags: { a: 'Winter2024' } })).toEqual({ tags: { a: REDACTED } });
  });

  test('as a number, and a short output', () => {
    expect(copyBeside(marked(482913), [482913, 4829130])).toEqual([REDACTED, 4829130]);
    expect(copyBeside(output('hunter2'), 'it is hunter2')).toBe(`it is ${REDACTED}`);
  });

  test("as a map's key, which the map's type repeats", () => {
    const map = (key: string, value: string) => ({
      value: { kept: 'a', [key]: value },
      type: ['object', { kept: 'string', [key]: 'string' }],
    });
    expect(copyBeside(marked(PLAIN), map(PLAIN, 'b'))).toEqual(map(`${REDACTED} 1`, REDACTED));
  });

  test("in a declaration's labels and fields, but never so that the host vanishes", () => {
    const host = { ...NAMES, hostname: PLAIN, zone: `z-${PLAIN}`, labels: { dsn: `${PLAIN}@db`, tier: 'web' } };
    const { fields } = readDeclaration(beside(marked(PLAIN), host, 'kabang-resource_host'))!;
    expect(fields).toEqual({ ...NAMES, hostname: PLAIN, labels: { tier: 'web' } });
  });

  test('whatever it is made of, and however many overlap', () => {
    const secret = fc.stringMatching(/^[ab#]{1,20}$/).map((middle) => `#a${middle}ba#`);
    fc.assert(
      fc.property(fc.array(secret, { minLength: 1 }), fc.constantFrom('', ' ', 'a'), (secrets, between) => {
        const blocks = secrets.flatMap((each) => marked(each).blocks!);
        expect(copyBeside({ blocks }, secrets.join(between))).not.toContain('#');
      }),
    );
  });
});

describe('what is plain in a hidden value is no secret elsewhere', () => {
  const values = {
    stage: 'production',
    team: 'Payments Team',
    primary: 'db-prod-01',
    replica: `shop.${hex('rds', 12)}.eu-west-1.rds.amazonaws.com`,
    at: '10.20.30.40',
    at6: '2001:db8::5',
    network: '10.20.0.0/16',
    machine: `i-${hex('vm', 17)}`,
    vm: `web-${hex('suffix', 8)}`,
    suffix: hex('suffix', 8),
    subscription: uuid('subscription'),
    role: `arn:aws:iam::111122223333:role/${madeUp('role', 12)}`,
    distribution_id: madeUp('distribution', 14),
    url: 'https://shop.example.com/health',
  };
  const crossStack = Object.entries(values).map(([name, value]) => output(value, `cross-stack-output-${name}`).outputs);
  const single = Object.entries(values).map(([name, value]) => output(value, name).outputs);

  test.each(
    Object.entries({
      'a sensitive output': output({ ...values, password: PLAIN }),
      'sensitive outputs': { outputs: Object.assign({}, ...single) },
      'cross-stack outputs': { outputs: Object.assign({}, ...crossStack) },
      'a remote state': remote(values),
      'a secret': unmarked('aws_secretsmanager_secret_version', { secret_string: JSON.stringify(values) }),
    }),
  )('%s', (_, source) => {
    const vm = {
      id: values.machine,
      private_ip: values.at,
      name: values.vm,
      tags: values,
      copies: Object.values(values),
    };
    const resource = beside(source, vm, 'aws_instance');
    expect(resource.attributes).toEqual(vm);
    expect(discover([resource]).machines).toMatchObject([{ ids: [values.machine], ips: [values.at], tags: values }]);
  });

  test('a password that is a word leaves that word to names, tags and longer texts', () => {
    const database = { engine: 'postgres', image: 'postgres:17', tags: { db: 'postgres' } };
    expect(beside(unmarked('a_b', { password: 'postgres' }), database).attributes).toEqual(database);
  });

  test.each([
    ['admin1', { name: 'admin1' }],
    ['admin1', { private_dns: 'admin1.bank.local', tags: { Runs: 'admin1' } }],
    ['pay-db', { tags: { Name: 'pay-db-01' }, script: 'ping pay-db-01' }],
    ['bank.local', { private_dns: 'web01.bank.local' }],
    ['krs1p2w03', { private_dns: 'krs1p2w03.bank.local' }],
    ['WINDB01.BANK.LOCAL', { upstream: 'WINDB01.BANK.LOCAL:1433' }],
    ['eu-west-1', { tags: { Where: 'eu-west-1' } }],
    ['111122223333', { tags: { Account: '111122223333' } }],
    ['core-banking-unit', { tags: { Unit: 'core-banking-unit' } }],
    ['a3f9c21e', { tags: { Commit: 'a3f9c21e' } }],
    ['vm-104233', { id: 'vm-104233' }],
  ])('%s, which a parameter store marks like all else, in %j', (value, vm) => {
    const parameter = { blocks: [block('aws_ssm_parameter', { value }, [['value']])] };
    for (const source of [parameter, output(value), remote({ value })])
      expect(beside(source, vm).attributes).toEqual(vm);
  });

  test('a weak password goes from commands and tags, but not from the names that it is part of', () => {
    const kept = { tags: { Cluster: 'k8s-admin1' } };
    const vm = { ...kept, labels: { login: 'admin1', dsn: 'root:admin1' }, script: 'setup admin1' };
    expect(beside(unmarked('a_b', { password: 'admin1' }), vm).attributes).toEqual({
      ...kept,
      labels: { login: REDACTED, dsn: `root:${REDACTED}` },
      script: `setup ${REDACTED}`,
    });
    const host = { private_dns: 'admin1.bank.local' };
    expect(beside(unmarked('a_b', { password: 'admin1' }), host).attributes).toEqual(host);
  });

  test('a marked address or image is no secret either', () => {
    for (const value of ['10.20.30.40', `ami-${hex('image', 17)}`])
      expect(copyBeside(marked(value), value)).toBe(value);
  });
});

test('more secrets than can be searched for make a state unreadable', () => {
  const many = Array.from({ length: 250_001 }, (_, at) => `#${at}#abc`);
  expect(documentOf(format4([block('a_b', { copy: many[0] })], output(many).outputs))).toEqual({
    kind: 'unreadable',
    reason: 'it holds more than 250000 different secrets',
  });
});
