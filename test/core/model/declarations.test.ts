import fc from 'fast-check';
import { isIP } from 'node:net';
import { describe, expect, test } from 'vitest';
import { declaredId, readDeclaration } from '../../../core/model/carriers.js';
import { formatDuration, parseDuration } from '../../../core/model/duration.js';
import { schemaOf } from '../../../core/model/fields.js';
import { canonicalIp, defaultJob, metricLabel } from '../../../core/model/formats.js';
import { formatPath, readFields, UNKNOWN } from '../../../core/model/read-fields.js';
import { NAMES } from '../../support/states.js';

const places = (reading) => reading.problems.map((problem) => formatPath(problem.path));

describe('reading fields', () => {
  test('is lenient where the meaning is clear', () => {
    const reading = readFields('application', {
      ...NAMES,
      zone: ' 서울 '.normalize('NFD'),
      accounts: ['b', ' a', 'b', null, ''],
      ports: [80, '53/udp:dns'],
      metrics: { app: ' 9090' },
      labels: { n: 1, gone: null },
      domains: [],
    });
    expect(reading).toEqual({
      fields: {
        ...NAMES,
        zone: '서울',
        accounts: ['b', 'a'],
        ports: ['80', '53/udp:dns'],
        metrics: { app: 9090 },
        labels: { n: '1' },
      },
      problems: [],
    });
  });

  test.each([
    [{ accounts: ['ok', 'a,b'] }, { accounts: ['ok'] }, ['accounts[1]']],
    [{ ports: ['0', '80/sctp', '443'] }, { ports: ['443'] }, ['ports[0]', 'ports[1]']],
    [{ metrics: { a: 65536, b: 1.5, c: 1 } }, { metrics: { c: 1 } }, ['metrics["a"]', 'metrics["b"]']],
    [{ metrics: { 'a-b': 1, a_b: 2, kabang_x: 3 } }, {}, ['metrics["a-b"]', 'metrics["a_b"]', 'metrics["kabang_x"]']],
    [{ metrics: { a: 1 }, scrape: { b: { job: 'j' } } }, { metrics: { a: 1 } }, ['scrape["b"]']],
    [
      { metrics: { a: 1 }, scrape: { __meta_a: { job: 'j', scheme: 'ftp' } } },
      { metrics: { a: 1 }, scrape: { a: { job: 'j' } } },
      ['scrape["__meta_a"]["scheme"]'],
    ],
    [{ labels: { __ansible_unsafe: 'x', pw: '(sensitive)' } }, {}, ['labels["__ansible_unsafe"]', 'labels["pw"]']],
    [{ acounts: ['a'], zone: ['z'] }, {}, ['zone', 'acounts']],
  ])('a bad optional value costs only itself: %j', (input, kept, paths) => {
    const reading = readFields('application', { ...NAMES, ...input });
    expect(reading.fields).toEqual({ ...NAMES, ...kept });
    expect(places(reading)).toEqual(paths);
  });

  test.each(['ALL', 'ungrouped', '-x', 'a b', 'a:22', 'h{{1}}', '', null])(
    'the hostname %j costs the record',
    (hostname) => {
      const reading = readFields('host', { ...NAMES, hostname });
      expect(reading.fields).toBeUndefined();
      expect(places(reading)).toEqual(['hostname']);
    },
  );

  test('refuses private key text without repeating it', () => {
    const { problems } = readFields('application', { ...NAMES, keys: ['-----BEGIN RSA PRIVATE KEY-----\nMII'] });
    expect(problems).toHaveLength(1);
    expect(problems[0].message).not.toContain('MII');
  });

  test('skips unknown values at any depth', () => {
    const input = { ...NAMES, project: UNKNOWN, ports: [UNKNOWN, 'x'], metrics: UNKNOWN, scrape: { a: { job: 'j' } } };
    expect(places(readFields('application', input))).toEqual(['ports[1]']);
  });

  test('keeps __proto__ as an ordinary key', () => {
    const { fields } = readFields('host', { ...NAMES, hostname: 'h', labels: JSON.parse('{"__proto__":"x"}') });
    expect(Object.entries(fields!.labels!)).toEqual([['__proto__', 'x']]);
    expect(fields!.labels!.constructor).toBeUndefined();
  });

  test('what it keeps of any input reads again unchanged', () => {
    const input = fc.dictionary(fc.constantFrom(...Object.keys(schemaOf('application')).slice(3)), fc.jsonValue());
    fc.assert(
      fc.property(input, (values) => {
        const { fields } = readFields('application', { ...values, ...NAMES });
        expect(readFields('application', { ...fields })).toEqual({ fields, problems: [] });
      }),
    );
  });

  test('gives the same for a declaration whatever was read before it', () => {
    // Few values, so that neighbours are often equal or nearly so.
    const item = fc.constantFrom<unknown>(
      '80',
      80,
      ' 80',
      'a,b',
      '',
      null,
      '(sensitive)',
      UNKNOWN,
      { path: '/m' },
      { path: 'm' },
    );
    const key = fc.constantFrom('a', ' a', '__meta_a', '0', '__proto__');
    const value = fc.oneof(item, fc.array(item, { maxLength: 2 }), fc.dictionary(key, item, { maxKeys: 2 }));
    const input = fc.dictionary(
      fc.constantFrom('project', 'zone', 'labels', 'ports', 'accounts', 'metrics', 'scrape'),
      value,
    );
    fc.assert(
      fc.property(fc.array(input, { minLength: 20, maxLength: 40 }), (inputs) => {
        const accepted = new Map();
        for (const values of inputs.map((each) => ({ ...NAMES, ...each }))) {
          expect(readFields('application', values, undefined, accepted)).toEqual(readFields('application', values));
        }
      }),
    );
  });
});

describe('carriers', () => {
  const fields = { ...NAMES, accounts: ['a'], metrics: { m: 1 } };
  const input = { kabang_resource: 'application', ...fields };
  const read = (type, attributes, mode = 'managed') => readDeclaration({ mode, type, attributes } as any);

  test.each([
    ['kabang-resource_application', { ...fields, id: 'x', zone: null }],
    ['null_resource', { triggers: { ...input, accounts: '["a"]', metrics: '{"m":"1"}' } }],
    ['terraform_data', { input: { value: input, type: ['object', {}] } }],
    ['terraform_data', { input }],
  ])('%s is read alike', (type, attributes) => {
    const declaration = read(type, attributes)!;
    expect(declaration).toMatchObject({ kind: 'application', problems: [] });
    expect(declaration.fields).toEqual(fields);
    expect(declaredId(declaration)).toBe('shop/web/api');
    expect(read(type, attributes, 'data')).toBeUndefined();
  });

  test('an unmarked resource is no declaration, and a wrong marker is a problem', () => {
    expect(read('null_resource', { triggers: NAMES })).toBeUndefined();
    expect(places(read('terraform_data', { input: { kabang_resource: 'hots' } }))).toEqual(['kabang_resource']);
  });
});

describe('formats', () => {
  test('agrees with Node on what an IP address is', () => {
    const near = fc.stringMatching(/^[0-9a-f:.]{1,12}$/);
    const agrees = (text) => !!canonicalIp(text) === isIP(text) > 0;
    fc.assert(fc.property(fc.oneof(fc.ipV4(), fc.ipV4Extended(), fc.ipV6(), near), agrees), { numRuns: 1000 });
    expect(canonicalIp('2001:DB8:0:0::1')).toBe('2001:db8::1');
  });

  test('metrics keys give labels and jobs', () => {
    expect(['__meta_a_0', 'node-exporter', '9', '한'].map(metricLabel)).toEqual([
      '__meta_a_0',
      '__meta_node_exporter',
      '__meta_9',
      '__meta__',
    ]);
    expect(defaultJob('__meta_application_metrics_0')).toBe('application_metrics');
  });

  test('durations need a unit and survive formatting', () => {
    expect(['500ms', '1h30m', '10', '-1s'].map(parseDuration)).toEqual([500, 5_400_000, undefined, undefined]);
    fc.assert(fc.property(fc.nat(), (milliseconds) => parseDuration(formatDuration(milliseconds)) === milliseconds));
  });
});
