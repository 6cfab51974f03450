import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Catalog } from '../../fleet/catalog.js';
import { confine } from '../../fleet/confine.js';
import { buildCatalog } from '../../fleet/snapshot.js';
import { kindOfType } from '../../core/model/carriers.js';
import { readSdPath, VIEW_PATHS } from '../../http-sd/query.js';
import { Renderer } from '../../http-sd/renderer.js';
import { targetGroups, targetsOfHost } from '../../http-sd/targets.js';
import { catalogOf, discoveryOf, discoveryState } from '../support/catalog.js';
import { application, host, type Instance } from '../support/states.js';

const QUERIES = Object.values(VIEW_PATHS)
  .flatMap((path) => [path, `${path}?address=ip&per_host=true`, `${path}?environment=prod&shard=0/2`])
  .map(readSdPath);

const anyText = fc.string({ unit: 'binary', maxLength: 3 });
const labels = fc.dictionary(fc.oneof(fc.constantFrom('a-b', 'a.b', 'a_b', '1'), anyText), anyText, { maxKeys: 3 });
const names = {
  application: fc.constantFrom('a', 'b', 'c'),
  environment: fc.constantFrom('prod', 'dev', null),
  labels,
};
const anyApplication = fc
  .record({
    ...names,
    metrics: fc.dictionary(fc.constantFrom('x', 'y-1', '지표'), fc.constantFrom(1, 2), { maxKeys: 3 }),
    ports: fc.subarray(['80', '443:tls', '53/udp']),
    domains: fc.subarray(['a.example', 'b.example']),
  })
  .map((fields) => application(fields));
const anyHost = fc
  .record({
    ...names,
    hostname: fc.constantFrom('h', 'H', 'i', 'j'),
    ip: fc.constantFrom('127.0.0.2', '::1', '0::1', ''),
  })
  .map((fields) => host(fields.hostname, fields));
const anyInstances = fc
  .array(fc.oneof(anyApplication, anyHost, anyHost), { maxLength: 6, size: 'max' })
  .map((instances) => instances.map((instance, index) => ({ ...instance, name: `n${index}` })));
const anyChanges = fc.array(fc.tuple(fc.constantFrom('s/1', 's/2', 's/3'), anyInstances), {
  maxLength: 5,
  size: 'max',
});

const fresh = (catalog: Catalog) => QUERIES.map((query) => JSON.stringify(targetGroups(catalog, query)));

it('gives after any changes the bytes of a fresh rendering, whatever the order of arrival', () => {
  const property = fc.property(anyChanges, (changes) => {
    const renderer = new Renderer();
    const states = new Map<string, Instance[]>();
    let catalog = buildCatalog(discoveryOf([]));
    for (const [id, instances] of changes) {
      states.set(id, instances);
      catalog = buildCatalog(discoveryOf([discoveryState(id, instances)], { full: false }), catalog);
      const rebuilt = catalogOf([...states].reverse().map(([each, all]) => discoveryState(each, all.toReversed())));
      for (const only of [undefined, { environment: ['dev'] }]) {
        const rendered = QUERIES.map((query) => renderer.render(catalog, query, only).toString());
        expect(rendered).toEqual(fresh(confine(rebuilt, only)));
      }
    }
  });
  fc.assert(property, { numRuns: 40 });
});

it('gives the same bytes whatever the carrier, and whatever the order of keys', () => {
  const reversed = (value: any) =>
    typeof value === 'object' && value && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).reverse())
      : value;
  const carried = (instances: Instance[], type: string, member: string, encode: (value: unknown) => unknown) =>
    instances.map((instance) => {
      const fields = Object.entries(instance.attributes).map(([name, value]) => [name, encode(reversed(value))]);
      const values = { kabang_resource: kindOfType(instance.type), ...Object.fromEntries(fields) };
      return { ...instance, type, attributes: { [member]: values } };
    });
  const asTrigger = (value: unknown) => (typeof value === 'object' && value ? JSON.stringify(value) : value);
  const property = fc.property(anyInstances, (instances) => {
    const expected = fresh(catalogOf(instances));
    expect(fresh(catalogOf(carried(instances, 'null_resource', 'triggers', asTrigger)))).toEqual(expected);
    expect(fresh(catalogOf(carried(instances, 'terraform_data', 'input', (value) => value)))).toEqual(expected);
  });
  fc.assert(property, { numRuns: 40 });
});

it('gives only what every Prometheus accepts, and each set of labels once', () => {
  const property = fc.property(anyInstances, fc.constantFrom(...QUERIES), (instances, query) => {
    const groups = targetGroups(catalogOf(instances), query);
    for (const [name, value] of groups.flatMap((group) => Object.entries(group.labels))) {
      expect([name, value]).toEqual([expect.stringMatching(/^[A-Za-z_]\w*$/), expect.any(String)]);
    }
    expect(new Set(groups.map((group) => JSON.stringify(group.labels))).size).toBe(groups.length);
  });
  fc.assert(property, { numRuns: 200 });
});

it('lists for each host alone just what the whole view has for it', () => {
  const described = (all: { target: string; labels: unknown }[]) =>
    new Set(all.map(({ target, labels: each }) => JSON.stringify([target, each])));
  const property = fc.property(anyInstances, fc.constantFrom(...QUERIES), (instances, query) => {
    const catalog = catalogOf(instances);
    const whole = targetGroups(catalog, query)
      .filter((group) => group.labels.__meta_kabang_probe !== 'domain')
      .flatMap((group) => group.targets.map((target) => ({ target, labels: group.labels })));
    expect(described(['h', 'i', 'j'].flatMap((name) => targetsOfHost(catalog, name, query)))).toEqual(described(whole));
  });
  fc.assert(property, { numRuns: 200 });
});

it('looks only at the hosts of applications that changed', () => {
  const stateOf = (name: string, hostname: string) =>
    discoveryState(`s/${name}`, [application({ application: name }), host(hostname, { application: name })]);
  const before = catalogOf([stateOf('a', 'h1'), stateOf('b', 'h2'), stateOf('c', 'h3')]);
  const after = buildCatalog(discoveryOf([stateOf('b', 'h4')], { full: false }), before);
  const seen: string[] = [];
  const query = { ...readSdPath('/http-sd'), inShard: (target: string) => seen.push(target) > 0 };
  const renderer = new Renderer();
  renderer.render(before, query);
  expect(JSON.parse(renderer.render(after, query).toString()).flatMap((group: any) => group.targets)).toEqual([
    'h1',
    'h4',
    'h3',
  ]);
  expect(seen).toEqual(['h1', 'h2', 'h3', 'h4']);
});
