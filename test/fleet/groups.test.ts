// The rules of docs/ansible.md.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Catalog } from '../../fleet/catalog.js';
import { confineDiscovery } from './fleets.js';
import { confine } from '../../fleet/confine.js';
import { cyclesOf } from '../../fleet/cycles.js';
import { findingsOf } from '../../fleet/findings.js';
import { allGroupOf, groupsAround, selectGroups, varsFor } from '../../fleet/groups.js';
import { heldInUse } from '../../fleet/holding.js';
import { hostVars } from '../../fleet/host-vars.js';
import { findHost } from '../../fleet/hosts.js';
import { readFilter } from '../../fleet/query.js';
import { buildCatalog } from '../../fleet/snapshot.js';
import { hostsReport } from '../../inspect/reports/explain.js';
import { traceHost } from '../../inspect/trace.js';
import { catalogOf, discoveryOf, held } from '../support/catalog.js';
import { application, group, host } from '../support/states.js';

const codes = (catalog: Catalog) => findingsOf(catalog).map(({ code }) => code);
const web = (fields = {}, more = {}) => host('web1', { ip: '10.0.0.1', ...fields }, more);
const childrenIn = (catalog: Catalog) =>
  Object.fromEntries([...selectGroups(catalog)].map(([name, { children }]) => [name, children]));

describe('variables', () => {
  it.each<[string, unknown]>([
    ['ansible_python_interpreter', '/usr/bin/python3'],
    ['ansible_ssh_host', 'other'],
    ['ansible_connection', 'local'],
    ['ansible_user', '-oProxyCommand=x'],
    ['ansible_host', '{{ x }}'],
    ['ansible_port', [22]],
    ['ansible_group_priority', 1],
    ['kabang_enabled', true],
    ['inventory_dir', '/tmp'],
    ['nested', [{ '{{ x }}': 1 }]],
    ['marked', { __ansible_vault: 'x' }],
    ['wide', 2 ** 53],
    ['partly', { url: 'pg://app:(sensitive)@db' }],
  ])('%s = %j is withheld, and costs only itself', (name, value) => {
    const catalog = catalogOf([application(), web({ vars: { [name]: value, kept: '{{ text }}' } })]);
    expect(hostVars(findHost(catalog, 'web1')!)).toEqual({ kept: '{{ text }}' });
    expect(findingsOf(catalog)).toMatchObject([{ code: 'invalid-field', fix: expect.stringContaining('group_vars/') }]);
  });

  it("add up over a host's declarations, but for those that differ, if only in order", () => {
    const twice = [web({ vars: { a: 1, list: [1, 2] } }), web({ vars: { b: 2, list: [2, 1] } }, { name: 'again' })];
    const catalog = catalogOf([application(), ...twice]);
    expect(hostVars(findHost(catalog, 'web1')!)).toEqual({ a: 1, b: 2 });
    expect(codes(catalog)).toEqual(['variable-conflict', 'variable-conflict']);
  });

  const by = (ansible_host: string, fields = {}) => ({ vars: { ansible_host }, ...fields });
  it.each<[object, object, boolean]>([
    [by('a.example'), by('a.example'), false],
    [by('a.example'), by('b.example'), true],
    [by('10.0.0.2'), { ip: '10.0.0.1' }, true],
    [by('203.0.113.1', { ip: '10.0.0.1' }), { ip: '10.0.0.1' }, false],
    [by('a.example', { environment: 'dev' }), by('a.example', { environment: 'prod' }), false],
    [by('a.example', { environment: 'dev' }), { environment: 'prod', ip: '10.0.0.1' }, true],
    [by('a.example', { environment: 'dev', ip: '10.0.0.1' }), { environment: 'prod', ip: '10.0.0.1' }, true],
    [by('10.0.0.1', { environment: 'dev' }), { environment: 'prod', ip: '10.0.0.1' }, false],
  ])('a host with %j and with %j is contested: %s', (one, other, contested) => {
    const catalog = catalogOf({ 'lab/a': [host('web1', { ...one })], 'lab/b': [host('web1', { ...other })] });
    expect([findHost(catalog, 'web1')!.contested, codes(catalog).includes('host-conflict')]).toEqual([
      contested,
      contested,
    ]);
  });

  it('a held host is disabled once another has the address that its ansible_host gives, unless that is loopback', () => {
    const disabledAt = (address: string) =>
      findHost(catalogOf([held(host('old', by(address))), host('new', by(address))]), 'old')!.disabled;
    expect(['10.0.0.1', '127.0.0.1'].map(disabledAt)).toEqual(['address-taken', undefined]);
  });

  it('a host with an ansible_host needs no IP address', () => {
    expect(codes(catalogOf([application(), host('web1', by('a.example'))]))).toEqual([]);
  });

  it('explain says where each is declared', () => {
    const catalog = catalogOf([
      application({ vars: { heap: 1 }, groups: ['kafka'] }),
      web({ vars: { heap: '2' } }),
      group('brokers', { children: ['kafka'], vars: { acks: [true] } }),
    ]);
    const { sections } = hostsReport([traceHost(catalog, findHost(catalog, 'web1')!)]);
    expect(sections.find(({ title }) => title === 'Variables')?.lines).toEqual([
      'acks = [true]  (group brokers)',
      'heap = "2"  (host)',
      'heap = 1  (application shop/web/api)',
    ]);
  });
});

describe('a declared group', () => {
  it('has what its declarations agree on, and each hears that they differ', () => {
    const catalog = catalogOf({
      'lab/a': [group('db', { children: ['x', 'y'], vars: { a: 1, b: [1, 2] }, order: ['h1', 'h2'] }), group('same')],
      'lab/b': [group('db', { children: ['y'], vars: { a: 1, b: [2, 1] }, order: ['h2', 'h1'] }), group('same')],
    });
    const { children, vars, order } = selectGroups(catalog).get('db')!;
    expect([children, vars, order]).toEqual([['y'], { a: 1 }, []]);
    const told = { code: 'group-conflict', message: expect.stringContaining('children, order and vars.b') };
    expect(findingsOf(catalog)).toMatchObject([told, told]);
  });

  it('may have other variables and another order in each environment', () => {
    const of = (environment: string, heap: number) =>
      group('db', { environment, vars: { heap }, order: [environment] });
    const catalog = catalogOf({ 'lab/a': [of('dev', 1)], 'lab/b': [of('prod', 2)] });
    const db = selectGroups(catalog).get('db')!;
    expect(['dev', 'prod', 'test'].map((name) => varsFor(db, name))).toEqual([{ heap: 1 }, { heap: 2 }, {}]);
    expect([db.order, codes(catalog)]).toEqual([['dev', 'prod'], []]);
  });

  it('loses only the children that close a cycle', () => {
    const catalog = catalogOf([
      group('top', { children: ['a'] }),
      group('a', { children: ['b', 'leaf'] }),
      group('b', { children: ['a'] }),
      group('self', { children: ['self', 'top'] }),
    ]);
    expect(childrenIn(catalog)).toEqual({ top: ['a'], a: ['leaf'], b: [], self: ['top'] });
    expect(codes(catalog)).toEqual(['group-cycle', 'group-cycle', 'group-cycle']);
  });

  it('is in a cycle with exactly those that it leads to and that lead to it', () => {
    const graphs = fc.array(fc.uniqueArray(fc.nat(6).map(String), { maxLength: 3 }), { maxLength: 7 });
    fc.assert(
      fc.property(graphs, (graph) => {
        const childrenOf = (name: string) => graph[Number(name)] ?? [];
        const reach = (name: string) => {
          const found = new Set(childrenOf(name));
          for (const each of found) for (const child of childrenOf(each)) found.add(child);
          return [...found].sort();
        };
        const names = Object.keys(graph);
        const expected = names.map((name) =>
          reach(name)
            .filter((other) => reach(other).includes(name))
            .join(),
        );
        expect(new Set(cyclesOf(names, childrenOf).map(String))).toEqual(new Set(expected.filter(Boolean)));
      }),
    );
  });

  it('with a reserved name costs only itself, and so does such a child or item of groups', () => {
    const catalog = catalogOf([
      application({ groups: ['_meta', 'web-1.a'] }),
      web(),
      group('kabang_conflict'),
      group('top', { children: ['all', 'web-1.a'] }),
    ]);
    expect(childrenIn(catalog)).toEqual({ top: ['web-1.a'] });
    expect(groupsAround(catalog, catalog.membersNamed('web1')[0]!).map(({ name }) => name)).toEqual(['top']);
    expect(codes(catalog)).toEqual(['invalid-field', 'invalid-field', 'invalid-field']);
  });

  it('called all reaches only its own project and environment', () => {
    const catalog = catalogOf([group('all', { environment: 'prod', vars: { a: 1 } })]);
    const varsOf = (project: string, environment: string) =>
      allGroupOf(catalog, { fields: { project, service: 's', application: 'a', environment } })?.vars;
    expect([varsOf('shop', 'prod'), varsOf('shop', 'dev'), varsOf('pay', 'prod')]).toEqual([
      { a: 1 },
      undefined,
      undefined,
    ]);
  });

  it('is served while it is held, unless a live one has its place', () => {
    const catalog = catalogOf({
      'lab/a': [held(group('gone')), held(group('moved', { vars: { a: 1 } }))],
      'lab/b': [group('moved', { vars: { a: 2 } })],
    });
    expect([...selectGroups(catalog).values()].map(({ vars }) => vars)).toEqual([{}, { a: 2 }]);
    expect(heldInUse(catalog).get('lab/a')).toMatchObject([{ address: 'kabang-resource_group.gone' }]);
  });

  describe('is selected', () => {
    const discovery = discoveryOf([
      group('any'),
      group('dev', { environment: 'dev' }),
      group('hidden', { project: 'pay', vars: { ansible_shell_type: 'x' } }),
    ]);
    const catalog = buildCatalog(discovery);

    it.each([
      ['project=shop', ['any', 'dev']],
      ['environment=prod', ['any', 'hidden']],
      ['source=other', []],
      ['zone=a&labels.tier=web', ['any', 'dev', 'hidden']],
    ])('by %s', (query, names) => {
      expect([...selectGroups(catalog, readFilter(new URLSearchParams(query))).keys()]).toEqual(names);
    });

    it('by a confined token, on the server and through the resource API', () => {
      const only = { project: ['shop'], environment: ['prod'] };
      const answer = confineDiscovery(discovery, only, catalog);
      for (const seen of [confine(catalog, only), buildCatalog(answer)])
        expect([childrenIn(seen), codes(seen)]).toEqual([{ any: [] }, []]);
      expect(JSON.stringify(answer)).not.toContain('hidden');
    });
  });
});
