import { describe, expect, it } from 'vitest';
import { readSdPath } from '../../http-sd/query.js';
import { targetGroups, targetsOfHost } from '../../http-sd/targets.js';
import { catalogOf, machine, discoveryState, held, type Fleet } from '../support/catalog.js';
import { application, host } from '../support/states.js';

const OWN = {
  __meta_kabang_project: 'shop',
  __meta_kabang_service: 'web',
  __meta_kabang_application: 'api',
  __meta_kabang_status: 'active',
};

const view = (path: string, fleet: Fleet) => targetGroups(catalogOf(fleet), readSdPath(path));

/** Each target, followed by the values of some of its labels. */
function lines(path: string, fleet: Fleet, ...names: string[]) {
  return view(path, fleet).flatMap(({ targets, labels }) =>
    targets.map((target) =>
      [target, ...names.map((name) => labels[name] ?? labels[`__meta_kabang_${name}`])].join(' '),
    ),
  );
}

/** Two applications on one machine. */
function neighbours(first: Record<string, unknown>, second: Record<string, unknown>) {
  return [
    application({ application: 'b', ...second }),
    application({ application: 'a', ...first }),
    host('h', { application: 'b' }, { name: 'b' }),
    host('h', { application: 'a' }, { name: 'a' }),
  ];
}

describe('/http-sd', () => {
  it('lists bare hosts, with the ports and its own labels and nothing else', () => {
    const fields = {
      metrics: { __meta_application_metrics_0: 19090, 'jmx-1': 9404 },
      scrape: { 'jmx-1': { job: 'jmx', path: '/x' } },
      accounts: ['nginx', 'app'],
      domains: ['shop.example'],
      labels: { 'cost.center': '결제 "1"' },
      environment: 'prod',
      zone: 'a',
      deployment: 'docker',
      description: 'not a label',
    };
    expect(view('/http-sd', [application(fields), host('web02'), host('web01', { ip: '127.0.0.2' })])).toEqual([
      {
        targets: ['web01', 'web02'],
        labels: {
          ...OWN,
          __meta_application_metrics_0: '19090',
          __meta_jmx_1: '9404',
          __meta_kabang_accounts: ',nginx,app,',
          __meta_kabang_domains: ',shop.example,',
          __meta_kabang_label_cost_center: '결제 "1"',
          __meta_kabang_environment: 'prod',
          __meta_kabang_zone: 'a',
          __meta_kabang_deployment: 'docker',
        },
      },
    ]);
  });

  it('groups hosts with equal labels, across states too', () => {
    const fleet = {
      'lab/1': [application(), host('a'), host('b', { status: 'maintenance' }), host('c', { zone: 'z' })],
      'lab/2': [application(), host('d'), host('a')],
    };
    expect(view('/http-sd', fleet).map(({ targets }) => targets.join())).toEqual(['c', 'a,d', 'b']);
  });

  it('gives each application on a host its own ports, and leaves out a host that joined none', () => {
    const fleet = [...neighbours({ metrics: { app: 1 } }, { metrics: { app: 2 } }), host('orphan')];
    expect(lines('/http-sd', fleet, 'application', '__meta_app')).toEqual(['h a 1', 'h b 2']);
  });

  it('keeps every value of labels whose keys become one name', () => {
    const labelsFor = (labels: unknown) =>
      Object.entries(view('/http-sd', [application({ labels }), host('h')])[0]!.labels)
        .filter(([name]) => name.includes('_label_'))
        .map(([name, value]) => `${name.replace('__meta_kabang_label_', '')}=${value}`);
    expect(labelsFor({ 'a.b': 'dot', 'a-b': 'dash' })).toEqual(['a_b=dash', 'a_b_2e7336dc=dot']);
    expect(labelsFor({ 'a.b': 'dot', a_b: 'exact' })).toEqual(['a_b=exact', 'a_b_2e7336dc=dot']);
    expect(labelsFor(JSON.parse('{"__proto__":"x"}'))).toEqual(['__proto__=x']);
  });
});

describe('address', () => {
  const fleet = [
    application(),
    host('four', { ip: '127.0.0.2', labels: { nic: 'four.mgmt' } }),
    host('none'),
    host('six', { ip: '::1', labels: { nic: '::ffff:127.0.0.3' } }),
  ];

  it.each([
    ['/http-sd', ['four', 'six', 'none']],
    ['/http-sd?address=ip', ['127.0.0.2', '[::1]']],
    ['/http-sd?address=labels.nic', ['four.mgmt', '[::ffff:127.0.0.3]']],
    ['/http-sd/endpoints?address=ip', ['127.0.0.2:9090', '[::1]:9090']],
    ['/http-sd/hosts?address=ip&port=9100', ['127.0.0.2:9100', '[::1]:9100']],
  ])('%s', (path, targets) => expect(lines(path, fleet).sort()).toEqual(targets.sort()));

  it('per_host adds the hostname and the IP address', () => {
    expect(lines('/http-sd?per_host=true', fleet, 'hostname', 'ip')).toEqual([
      'four four 127.0.0.2',
      'none none ',
      'six six ::1',
    ]);
  });

  it("keeps each declaration's targets of a contested host", () => {
    const contested = {
      'lab/1': [application(), host('h', { ip: '127.0.0.2' })],
      'lab/2': [host('H', { ip: '127.0.0.3' })],
    };
    expect(lines('/http-sd?address=ip', contested)).toEqual(['127.0.0.2', '127.0.0.3']);
    expect(lines('/http-sd/endpoints?address=ip', contested)).toEqual(['127.0.0.2:9090', '127.0.0.3:9090']);
    expect(lines('/http-sd/hosts?address=ip', contested)).toEqual(['127.0.0.2', '127.0.0.3']);
    expect(lines('/http-sd/hosts', contested)).toEqual(['h']);
  });

  it('lets no contested namesake take an endpoint or a probe from production', () => {
    const site = (environment: string, ip: string, key: string) => [
      application({ environment, metrics: { [key]: 9090 }, ports: ['80'] }),
      host('h', { ip }),
    ];
    const fleet = { 'lab/dev': site('dev', '127.0.0.2', 'debug'), 'lab/prod': site('prod', '127.0.0.3', 'app') };
    expect(lines('/http-sd/endpoints', fleet, 'environment', 'job')).toEqual(['h:9090 dev debug', 'h:9090 prod app']);
    expect(lines('/http-sd/probes', fleet, 'environment')).toEqual(['h:80 dev', 'h:80 prod']);
  });

  it('scrapes a port once at a label that is spelled in two ways', () => {
    const fleet = neighbours({ labels: { admin: 'H.test' } }, { labels: { admin: 'h.test' } });
    expect(lines('/http-sd/endpoints?address=labels.admin', fleet)).toEqual(['H.test:9090']);
  });

  it("takes a machine's IP address from any of its declarations, but not from another environment", () => {
    const fleetIn = (environment: string) => [
      ...neighbours({ environment: 'prod' }, { environment }).slice(0, 3),
      host('h', { application: 'a', ip: '127.0.0.2' }),
    ];
    expect(lines('/http-sd?address=ip', fleetIn('prod'), 'application')).toEqual(['127.0.0.2 a', '127.0.0.2 b']);
    expect(lines('/http-sd?address=ip', fleetIn('dev'), 'application')).toEqual(['127.0.0.2 a']);
  });
});

describe('/http-sd/endpoints', () => {
  it('gives the series the labels that target_labels names, and no others', () => {
    const labels = { team: 'pay', 'cost-center': '7', tier: 'web' };
    const fleet = [application({ labels }), host('a'), host('b', { labels: { team: 'core', severity: 'page' } })];
    const path = '/http-sd/endpoints?target_labels=team,severity&target_labels=cost-center,constructor,team';
    expect(lines(path, fleet, 'team', 'severity', 'cost_center', 'tier').sort()).toEqual([
      'a:9090 pay  7 ',
      'b:9090 core page 7 ',
    ]);
    expect(Object.keys(view(path, fleet)[0]!.labels)).not.toContain('constructor');
    expect(readSdPath(path).key).not.toBe(readSdPath('/http-sd/endpoints').key);
  });

  it.each(['job', 'instance', 'zone', '__address__', '..scheme__', '1st', 'a-b,a.b'])(
    'refuses target_labels=%s',
    (keys) => {
      expect(() => readSdPath(`/http-sd/endpoints?target_labels=${keys}`)).toThrow('target_labels cannot take');
    },
  );

  it('labels each port so that it needs no rules', () => {
    const metrics = { __meta_application_metrics_0: 1, __meta_application_metrics_1: 2, vault: 3 };
    const scrape = { vault: { job: 'secrets', path: '/v1/sys/metrics?format=prometheus', scheme: 'https' } };
    const common = { ...OWN, project: 'shop', service: 'web', application: 'api', zone: 'z', __meta_kabang_zone: 'z' };
    const vault = { __metrics_path__: '/v1/sys/metrics', __param_format: 'prometheus', __scheme__: 'https' };
    expect(view('/http-sd/endpoints', [application({ metrics, scrape, zone: 'z' }), host('h')])).toEqual([
      { targets: ['h:3'], labels: { ...common, ...vault, job: 'secrets' } },
      { targets: ['h:1', 'h:2'], labels: { ...common, job: 'application_metrics' } },
    ]);
  });

  it.each(['/federate?match[]=up', '/x?a=1&a=2'])('leaves %s whole, since labels cannot carry its query', (path) => {
    const fleet = [application({ scrape: { app: { path } } }), host('h')];
    expect(lines('/http-sd/endpoints', fleet, '__metrics_path__')).toEqual([`h:9090 ${path}`]);
  });

  it('lists a port that two applications claim once, under the first by name that the filter keeps', () => {
    const fleet = neighbours({ metrics: { node: 1, one: 2, x: 4 } }, { metrics: { node: 1, two: 3, y: 4 } });
    const listed = (query: string) => lines(`/http-sd/endpoints${query}`, fleet, 'application', 'job');
    expect(listed('')).toEqual(['h:1 a node', 'h:2 a one', 'h:4 a x', 'h:3 b two']);
    expect(listed('?application=b')).toEqual(['h:1 b node', 'h:3 b two', 'h:4 b y']);
    expect(listed('?metric=y&metric=__meta_one')).toEqual(['h:2 a one', 'h:4 b y']);
    expect(lines('/http-sd?metric=y', fleet, 'application')).toEqual(['h b']);
  });
});

describe('/http-sd/hosts', () => {
  it('lists each machine once, joined or not, with the union of its lists', () => {
    const fleet = [...neighbours({ accounts: ['x', 'y'] }, { accounts: ['y', 'z'] }), host('orphan')];
    expect(lines('/http-sd/hosts?port=9100', fleet, 'application', 'accounts')).toEqual([
      'h:9100 a ,x,y,z,',
      'orphan:9100 api ',
    ]);
    expect(view('/http-sd/hosts', [application(), host('h')])).toEqual([{ targets: ['h'], labels: OWN }]);
  });

  it('lists an adopted machine', () => {
    const catalog = catalogOf([discoveryState('lab/a', [], { machines: [machine('vm1')] })], { adopt_machines: true });
    expect(targetGroups(catalog, readSdPath('/http-sd/hosts?port=1'))).toMatchObject([{ targets: ['vm1:1'] }]);
  });
});

describe('/http-sd/probes', () => {
  it('lists domains as written, and each TCP port once', () => {
    const fleet = neighbours(
      { domains: ['https://Shop.example/health?a=1'], ports: ['80:nginx', '53/udp', '80/tcp'] },
      { ports: ['80', '443/tcp:tls'] },
    );
    expect(lines('/http-sd/probes', fleet, 'probe', 'application')).toEqual([
      'https://Shop.example/health?a=1 domain a',
      'h:80 port a',
      'h:443 port b',
    ]);
  });

  it('lists the domains of an application without hosts, and filters by the application or any of its hosts', () => {
    const fleet = [
      application({ domains: ['api.example'] }),
      application({ application: 'cdn', domains: ['cdn.example'] }),
      host('h', { zone: 'z' }),
    ];
    expect(lines('/http-sd/probes', fleet)).toEqual(['api.example', 'cdn.example']);
    expect(lines('/http-sd/probes?application=cdn', fleet)).toEqual(['cdn.example']);
    expect(lines('/http-sd/probes?zone=z', fleet)).toEqual(['api.example']);
    expect(lines('/http-sd/probes?zone=other', fleet)).toEqual([]);
  });
});

it('puts each target of every view in exactly one shard, and a host in the same one in all', () => {
  const names = Array.from({ length: 30 }, (_, index) => `web${index}`);
  const fleet = [
    application({ ports: ['80'], domains: ['a.example', 'b.example'] }),
    ...names.map((name) => host(name)),
  ];
  const hostsIn = (targets: string[]) =>
    targets.filter((each) => each.startsWith('web')).map((each) => each.split(':')[0]!);
  const shardsOf = (path: string) => [0, 1, 2].map((index) => lines(`${path}?shard=${index}/3`, fleet));
  for (const path of ['/http-sd', '/http-sd/endpoints', '/http-sd/hosts', '/http-sd/probes']) {
    expect(shardsOf(path).flat().sort()).toEqual(lines(path, fleet).sort());
    expect(shardsOf(path).map((shard) => hostsIn(shard).sort())).toEqual(shardsOf('/http-sd'));
  }
});

it('gives the targets of one host, with the declaration behind each', () => {
  const catalog = catalogOf([...neighbours({ metrics: { x: 1 } }, { metrics: { y: 2 } }), host('other')]);
  expect(targetsOfHost(catalog, 'H', readSdPath('/http-sd/endpoints'))).toMatchObject([
    { target: 'h:1', labels: { job: 'x' }, member: { declaration: { address: 'kabang-resource_host.a' } } },
    { target: 'h:2', labels: { job: 'y' }, member: { declaration: { address: 'kabang-resource_host.b' } } },
  ]);
  expect(targetsOfHost(catalog, 'nobody', readSdPath('/http-sd'))).toEqual([]);
});

describe('a disabled host', () => {
  it('keeps its name, but not an address that another host has taken', () => {
    const fleet = [application(), held(host('old', { ip: '127.0.0.5' })), host('new', { ip: '127.0.0.5' })];
    expect(lines('/http-sd', fleet)).toEqual(['new', 'old']);
    expect(lines('/http-sd/hosts?address=ip&per_host=true', fleet, 'hostname')).toEqual(['127.0.0.5 new']);
  });

  it('is in maintenance as a machine, while each application keeps its own status', () => {
    const fleet = [
      ...neighbours({}, {}).slice(0, 2),
      host('h', { application: 'a' }),
      host('h', { application: 'b', status: 'maintenance' }, { name: 'b' }),
    ];
    expect(lines('/http-sd/hosts?application=a', fleet, 'status')).toEqual(['h maintenance']);
    expect(lines('/http-sd', fleet, 'application', 'status')).toEqual(['h a active', 'h b maintenance']);
  });
});
