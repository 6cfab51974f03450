import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readDeclaration } from '../../../core/model/carriers.js';
import { formatAddress, mapKeys } from '../../../terraboard-api/state/address.js';
import { stringifyExact } from '../../../terraboard-api/state/json.js';
import { STATE_FIXTURES, stateFixture } from '../../support/files.js';
import { block, documentOf, format4, stateOf } from '../../support/reading.js';
import { NAMES } from '../../support/states.js';

const fixture = (name: string) => stateOf(stateFixture(name));
const addresses = (name: string) => fixture(name).resources.map(({ address }) => address);

describe('files that Terraform and OpenTofu wrote', () => {
  test.each([
    ['declarations.tfstate', 5],
    ['odd-keys-sensitive.tfstate', 59],
    ['odd-keys-sensitive.show.json', 59],
    ['deposed-tainted.tfstate', 2],
    ['provider-for-each.tfstate', 2],
    ['unmarked-password.tfstate', 2],
    ['bom.tfstate', 1],
  ])('%s has %i managed instances', (name, count) => {
    expect(fixture(name).resources.filter(({ mode }) => mode === 'managed')).toHaveLength(count);
  });

  test('no secret is left in any', () => {
    const read = readdirSync(STATE_FIXTURES).map((name) => stringifyExact(documentOf(stateFixture(name))));
    expect(read.join()).not.toMatch(/FAKE-|Xkyam|\$2a\$/);
  });

  test('addresses are those that show -json prints', () => {
    const printed = (module: any): string[] => [
      ...module.resources.map((resource: any) => resource.address),
      ...(module.child_modules ?? []).flatMap(printed),
    ];
    const expected = printed(
      JSON.parse(String(stateFixture('odd-keys-sensitive.show.json'))).values.root_module,
    ).sort();
    expect(addresses('odd-keys-sensitive.tfstate').sort()).toEqual(expected);
    expect(addresses('odd-keys-sensitive.show.json').sort()).toEqual(expected);
  });

  test('numbers stay exact', () => {
    const { outputs } = fixture('odd-keys-sensitive.tfstate');
    expect(stringifyExact(outputs.find(({ name }) => name === 'big')?.value)).toBe('9007199254740993');
  });

  test('the tainted object is an instance, and the deposed one is kept apart', () => {
    const { resources, deposed } = fixture('deposed-tainted.tfstate');
    expect(deposed).toMatchObject([{ index: 0, attributes: { triggers_replace: { value: '1' } } }]);
    const web = resources.filter(({ name }) => name === 'web');
    expect(web).toMatchObject([
      { index: 0, tainted: true, attributes: { triggers_replace: { value: '2' } } },
      { index: 1, tainted: false },
    ]);
  });

  test('encodings and line ends make no difference', () => {
    expect(fixture('bom.tfstate')).toEqual(fixture('crlf.tfstate'));
    expect(fixture('utf16le.tfstate')).toEqual(fixture('crlf.tfstate'));
  });

  test('a pointer and an empty file are no states, and a cut file is unreadable', () => {
    expect(documentOf(stateFixture('backend-pointer.tfstate'))).toEqual({ kind: 'pointer' });
    expect(documentOf(stateFixture('zero-byte.tfstate'))).toEqual({ kind: 'empty' });
    expect(documentOf(stateFixture('truncated.tfstate'))).toEqual({
      kind: 'unreadable',
      reason: 'the JSON is cut off at line 17, column 12',
    });
  });

  test.each(['bom.tfstate', 'utf16le.tfstate'])('%s is unreadable wherever it is cut', (name) => {
    const bytes = stateFixture(name);
    for (let length = 1; length < bytes.lastIndexOf('}'); length += length < 10 ? 1 : 7) {
      expect(documentOf(bytes.subarray(0, length)).kind).toBe('unreadable');
    }
  });
});

describe('older formats', () => {
  const primary = (attributes: object, more = {}) => ({ primary: { id: 'i-1', attributes, ...more } });

  test('format 3 has modules, counts, data sources and flat attributes', () => {
    const resources = {
      'aws_instance.web.1': primary({ 'tags.%': '1', 'tags.Name': 'web' }, { tainted: true }),
      'data.aws_ami.base': primary({}),
      'aws_instance.gone': { primary: null, deposed: [{ id: 'i-0' }] },
    };
    const outputs = { pin: { sensitive: true, type: 'string', value: '1234' } };
    const state = stateOf({ version: 3, serial: 7, modules: [{ path: ['root', 'a', 'b'], resources, outputs }] });
    expect(state).toMatchObject({
      lineage: null,
      serial: 7,
      outputs: [{ name: 'pin', module: 'module.a.module.b', value: '(sensitive)' }],
      resources: [
        {
          address: 'module.a.module.b.aws_instance.web[1]',
          tainted: true,
          attributes: { id: 'i-1', 'tags.%': '1', 'tags.Name': 'web' },
        },
        { address: 'module.a.module.b.data.aws_ami.base', mode: 'data' },
      ],
    });
  });

  test('format 1 has bare outputs and a list of tainted objects', () => {
    const resources = { 'a_b.c': { primary: null, tainted: [{ id: 'x' }] } };
    expect(
      stateOf({ version: 1, modules: [{ path: ['root'], outputs: { ip: '10.0.0.1' }, resources }] }),
    ).toMatchObject({
      outputs: [{ name: 'ip', module: '', value: '10.0.0.1' }],
      resources: [{ address: 'a_b.c', tainted: true, attributes: { id: 'x' } }],
    });
  });

  test('flat declarations can be read', () => {
    const triggers = { kabang_resource: 'host', ...NAMES, hostname: 'web01', '%': '5' };
    const flat = Object.fromEntries(Object.entries(triggers).map(([key, value]) => [`triggers.${key}`, value]));
    const lists = { 'accounts.#': '2', 'accounts.1': 'b', 'accounts.0': 'a', 'metrics.%': '1', 'metrics.a.b': '80' };
    const { resources } = stateOf(
      format4([
        block('null_resource', undefined, [], { attributes_flat: flat }),
        block('kabang-resource_application', undefined, [], { attributes_flat: { ...NAMES, ...lists, 'keys.#': '0' } }),
      ]),
    );
    expect(resources.map((each) => readDeclaration(each))).toMatchObject([
      { fields: { hostname: 'web01' }, problems: [] },
      { fields: { accounts: ['a', 'b'], metrics: { 'a.b': 80 } }, problems: [] },
    ]);
  });
});

describe('telling documents apart', () => {
  test.each([
    ['a README', '# States\n'],
    ['an archive', 'PK\x03\x04\n  "lineage": "x"'],
    ['a list', '[1]'],
    ['other JSON', { name: 'app', version: 3, remote_url: 'x' }],
    ['a lock', { ID: 'x', Operation: 'OperationTypeApply', Version: '1.9.0' }],
    ['a plan', { format_version: '1.2', planned_values: {} }],
    ['provider schemas', { format_version: '1.0', provider_schemas: {} }],
  ])('%s is foreign', (_, content) => {
    expect(documentOf(content).kind).toBe('foreign');
  });

  test('an empty show -json is an empty state', () => {
    expect(stateOf({ format_version: '1.0' }).resources).toEqual([]);
  });

  const good = block('a_b', {});
  test.each([
    [' \n', 'cut off'],
    ['\0\0\0\0', 'neither UTF-8'],
    [`Warning: old\n${JSON.stringify(format4([good]), null, 2)}`, 'malformed at line 1'],
    [Buffer.from('{"version":4,\n"lineage":"é"}', 'latin1'), 'neither UTF-8'],
    [Buffer.from(JSON.stringify(format4([good])), 'utf16le'), 'neither UTF-8'],
    [Buffer.from(JSON.stringify(format4([good])), 'utf16le').swap16(), 'neither UTF-8'],
    ['tfstate\x01', 'binary format'],
    [{ ...format4([]), version: 5 }, 'upgrade Kabang'],
    [{ ...format4([good]), version: 3 }, 'claims format 3'],
    [{ ...format4([]), resources: {} }, 'resources must be a list'],
    [format4([good, { ...good, type: 7 }]), 'resources[1].type must be a string'],
    [format4([{ ...good, mode: 'other' }]), 'resources[0].mode must be'],
    [format4([{ ...good, instances: undefined }]), 'resources[0].instances must be a list'],
    [format4([{ ...good, instances: [null] }]), 'resources[0].instances[0] must be an object'],
    [format4([block('a_b', 'text')]), 'resources[0].instances[0].attributes must be an object'],
    [format4([block('a_b', {}, [], { index_key: 1.5 })]), 'index_key must be'],
    [format4([good, { ...good, name: 'r0' }]), 'instance number 2 repeats an earlier address'],
    [{ version: 3, modules: [{ resources: { nodot: {} } }] }, 'the key of modules[0].resources[0]'],
  ])('unreadable, case %#', (content, reason) => {
    expect(documentOf(content)).toEqual({ kind: 'unreadable', reason: expect.stringContaining(reason) });
  });

  test('no value in any place of a state makes the reader throw', () => {
    const files = [
      'declarations.tfstate',
      'backend-pointer.tfstate',
      'encrypted.tfstate',
      'odd-keys-sensitive.show.json',
    ];
    fc.assert(
      fc.property(
        fc.constantFrom(...files),
        fc.array(fc.nat(), { minLength: 1 }),
        fc.jsonValue(),
        (name, path, junk) => {
          const file = JSON.parse(String(stateFixture(name)));
          let [holder, key] = [{ file } as any, 'file'];
          for (const step of path) {
            const keys = typeof holder[key] === 'object' ? Object.keys(holder[key] ?? {}) : [];
            if (keys.length > 0) [holder, key] = [holder[key], keys[step % keys.length]!];
          }
          holder[key] = junk;
          expect(() => documentOf(file)).not.toThrow();
        },
      ),
      { numRuns: 200 },
    );
  });
});

test('any key survives quoting in an address', () => {
  const key = fc.string({
    unit: fc.oneof(fc.constantFrom(...Array.from('"\\$%{[].u\n')), fc.string({ unit: 'binary' })),
  });
  fc.assert(
    fc.property(key, (index) => {
      const address = formatAddress({ module: 'module.m["a"]', mode: 'managed', type: 't', name: 'n', index });
      const found: string[] = [];
      expect(mapKeys(address, (text) => (found.push(text), text))).toBe(address);
      expect(found).toEqual(['a', index]);
    }),
    { numRuns: 500 },
  );
});
