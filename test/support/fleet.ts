// One awkward fleet, written three times: as plain data, in HCL, and with constructs.
import { join } from 'node:path';
import type { App } from 'cdktf';
import { Construct } from 'constructs';
import { CARRIERS, type Library } from './constructs.js';

const TEXT = 'say "hi" \\ \\n \\" ${var.x} $${y} %{ if z } %%{ } {{ j }} 100% $\n\t둘째 줄 😀 1e5 $';
/** TEXT as an HCL string. */
const HCL_TEXT =
  '"say \\"hi\\" \\\\ \\\\n \\\\\\" $${var.x} ${"$"}$${y} %%{ if z } ${"%"}%%{ } {{ j }} 100% $\\n\\t둘째 줄 😀 1e5 $"';
const LATE = `늦은 ${TEXT}`;

/** Every kind of JSON. A variable named `value` beside one named `type` looks like a state's own wrapper. */
const VARS = {
  heap_mb: 8192,
  ratio: 0.1,
  backup: false,
  none: null,
  port: '80',
  text: TEXT,
  deep: { value: [[1, 'a'], {}], type: [] },
};

const SEED = {
  text: LATE,
  name: '결제 "api" \\ ${x}',
  // A value of its own: what crosses stacks is a sensitive output, and a label equal to one is redacted.
  far: `먼 ${TEXT}`,
  port: 9102,
  hostname: 'late01',
  ip: '10.0.0.9',
  status: 'maintenance',
  nothing: null,
  list: [LATE, 'plain'],
  vars: VARS,
  map: { [LATE]: TEXT },
  metrics: { [LATE]: 9200 },
  scrape: { [LATE]: { path: `/${TEXT}` } },
};

/** Gives each of SEED's values as `terraform_data.seed.output`, which is known only after apply. */
export const SEED_FILES = {
  'seed.json': JSON.stringify(SEED),
  'seed.tf': 'resource "terraform_data" "seed" {\n  input = jsondecode(file("seed.json"))\n}\n',
};

const WEB = { project: 'shop', service: '웹 "web"', application: 'api ${x}', environment: 'prod' };
const PAY = { project: 'shop', service: 'pay', application: SEED.name };

/** What every way of declaring the fleet must amount to. */
export const FLEET = {
  applications: [
    {
      ...WEB,
      labels: { [TEXT]: TEXT, [LATE]: LATE, ['__proto__']: 'own', value: '8080', mixed: `${TEXT}${LATE}"` },
      accounts: ['nginx', TEXT, LATE],
      domains: ['shop.example'],
      vservers: ['[not a list]', '{not a map}'],
      outbounds: ['first', ...SEED.list],
      keys: ['deploy'],
      ports: ['80:nginx', '9102:late'],
      metrics: { app: 9090, [TEXT]: 9091, late: 9102 },
      scrape: { app: { job: TEXT, path: `/${LATE}`, scheme: 'https' } },
      description: `${TEXT}\n`,
      deployment: LATE,
      vars: { ...VARS, late: 9102, joined: [[0], ...SEED.list] },
      groups: ['front-end.v2'],
    },
    { ...PAY, labels: { ...SEED.map, own: 'yes' }, accounts: SEED.list, metrics: SEED.metrics, scrape: SEED.scrape },
  ],
  hosts: [
    { ...WEB, hostname: 'web-0', ip: '10.0.1.0' },
    { ...WEB, hostname: 'web-1', ip: '10.0.1.1' },
    {
      ...WEB,
      hostname: 'late01',
      ip: '10.0.0.9',
      status: 'maintenance',
      instance_id: LATE,
      zone: TEXT,
      vars: VARS,
      groups: ['late01s'],
    },
    { ...PAY, hostname: 'pay01', ip: '2001:db8::1', labels: SEED.map },
    { ...PAY, hostname: 'pay02' },
    { ...PAY, hostname: 'edge01', ip: '10.0.0.9', labels: { far: `"${SEED.far}` } },
  ],
  groups: [{ name: 'web', project: 'shop', children: ['front-end.v2'], vars: VARS, order: ['web-1', 'late01'] }],
};

const HCL_APPLICATIONS = {
  web: `
    labels      = { (local.text) = local.text, (local.seed.text) = local.seed.text, __proto__ = "own", value = 8080, mixed = "\${local.text}\${local.seed.text}\\"" }
    accounts    = ["nginx", local.text, local.seed.text]
    domains     = ["shop.example"]
    vservers    = ["[not a list]", "{not a map}"]
    outbounds   = concat(["first"], local.seed.list)
    keys        = ["deploy"]
    ports       = ["80:nginx", "\${local.seed.port}:late"]
    metrics     = { app = 9090, (local.text) = 9091, late = local.seed.port }
    scrape      = { app = { job = local.text, path = "/\${local.seed.text}", scheme = "https" } }
    description = "\${local.text}\\n"
    deployment  = local.seed.text
    vars        = merge(local.vars, { late = local.seed.port, joined = concat([[0]], local.seed.list) })
    groups      = ["front-end.v2"]`,
  pay: `
    labels   = merge(local.seed.map, { own = "yes" })
    accounts = local.seed.list
    metrics  = local.seed.metrics
    scrape   = local.seed.scrape`,
};

const HCL_NAMES = {
  web: 'project = "shop"\nservice = "웹 \\"web\\""\napplication = "api $${x}"\nenvironment = "prod"',
  pay: 'project = "shop"\nservice = "pay"\napplication = local.seed.name',
};

const HCL_HOSTS = `
locals {
  text = ${HCL_TEXT}
  seed = terraform_data.seed.output
  vars = { heap_mb = 8192, ratio = 0.1, backup = false, none = null, port = "80", text = local.text, deep = { value = [[1, "a"], {}], type = [] } }
  web = {
    web-0 = { ip = "10.0.1.0" }
    web-1 = { ip = "10.0.1.1" }
    late  = { hostname = local.seed.hostname, ip = local.seed.ip, status = local.seed.status, instance_id = local.seed.text, zone = local.text, vars = local.seed.vars, groups = ["\${local.seed.hostname}s"] }
  }
  pay = {
    pay01 = { ip = "2001:db8::1", labels = local.seed.map }
    pay02 = { ip = local.seed.nothing }
  }
  edge = { edge01 = { ip = local.seed.ip, labels = { far = "\\"\${local.seed.far}" } } }
}`;

/** The fleet twice in one root module: with the provider, and with the module at `source`. */
export function fleetInHcl(source: string) {
  const applications = (['web', 'pay'] as const).map(
    (name) => `
resource "kabang-resource_application" "${name}" {
  ${HCL_NAMES[name]}${HCL_APPLICATIONS[name]}
}
module "${name}" {
  source = "${source}"
  hosts  = local.${name}
  ${HCL_NAMES[name]}${HCL_APPLICATIONS[name]}
}`,
  );
  const hosts = (['web', 'pay', 'edge'] as const).map(
    (name) => `
resource "kabang-resource_host" "${name}" {
  for_each = local.${name}
  ${HCL_NAMES[name === 'web' ? name : 'pay']}
  hostname = lookup(each.value, "hostname", each.key)
  ${['ip', 'status', 'instance_id', 'zone', 'labels', 'vars', 'groups'].map((field) => `${field} = try(each.value.${field}, null)`).join('\n')}
}`,
  );
  const edge = `module "edge" {\nsource = "${source}"\nhosts_only = true\nhosts = local.edge\n${HCL_NAMES.pay}\n}\n`;
  const group =
    'name = "web"\nproject = "shop"\nchildren = ["front-end.v2"]\nvars = local.vars\norder = ["web-1", local.seed.hostname]';
  const groups = `resource "kabang-resource_group" "web" {\n${group}\n}\nmodule "group" {\nsource = "${source}/group"\n${group}\n}\n`;
  return [HCL_HOSTS, ...applications, ...hosts, edge, groups].join('\n');
}

/** The fleet once on each carrier, in the stacks `main` and `edge`. */
export function fleetInConstructs(library: Library, app: App, stacks: string) {
  const { Application, Fn, Group, Host, Lazy, TerraformCount, TerraformIterator, Token } = library;
  const [main, edge] = ['main', 'edge'].map((name) => {
    const stack = new library.TerraformStack(app, name);
    new library.LocalBackend(stack, { path: join(stacks, name, 'terraform.tfstate') });
    return stack;
  });
  const seed = (name: keyof typeof SEED) => library.ref(`terraform_data.seed.output.${name}`, main);
  const late = Token.asString(seed('text'));
  const port = Token.asNumber(seed('port'));

  for (const carrier of CARRIERS) {
    const scope = new Construct(main!, carrier);
    library.setDefaultCarrier(scope, carrier);
    const web = new Application(scope, 'web', {
      ...WEB,
      labels: { [TEXT]: TEXT, [late]: late, ['__proto__']: 'own', value: '8080', mixed: `${TEXT}${late}"` },
      accounts: ['nginx', TEXT, late],
      domains: Lazy.listValue({ produce: () => ['shop.example'] }),
      vservers: ['[not a list]', '{not a map}'],
      outbounds: ['first', ...Token.asList(seed('list'))],
      keys: [Fn.lower('DEPLOY')],
      ports: ['80:nginx', `${port}:late`],
      metrics: { app: 9090, [TEXT]: 9091, late: port },
      scrape: { app: { job: Lazy.stringValue({ produce: () => TEXT }), path: `/${late}`, scheme: 'https' } },
      description: `${TEXT}\n`,
      deployment: Fn.join('', [late]),
      vars: { ...VARS, late: port, joined: [[0], ...Token.asList(seed('list'))] },
      groups: ['front-end.v2'],
    });
    new Group(scope, 'group', { ...FLEET.groups[0]!, order: ['web-1', Token.asString(seed('hostname'))] });
    const count = TerraformCount.of(2);
    web.addHost('counted', { count, hostname: `web-${count.index}`, ip: `10.0.1.${count.index}` });
    web.addHost('late', {
      hostname: Token.asString(seed('hostname')),
      ip: Token.asString(seed('ip')),
      status: Token.asString(seed('status')),
      instance_id: late,
      zone: TEXT,
      vars: Token.asAnyMap(seed('vars')),
      groups: [`${Token.asString(seed('hostname'))}s`],
      dependsOn: [web],
    });

    const pay = new Application(scope, 'pay', {
      ...PAY,
      application: Token.asString(seed('name')),
      labels: { ...Token.asStringMap(seed('map')), own: 'yes' },
      accounts: Token.asList(seed('list')),
      metrics: Token.asNumberMap(seed('metrics')),
      scrape: Token.asAnyMap(seed('scrape')),
    });
    const forEach = TerraformIterator.fromMap({
      pay01: { ip: '2001:db8::1', labels: seed('map') },
      pay02: { ip: seed('nothing'), labels: {} },
    });
    pay.addHost('each', {
      forEach,
      hostname: forEach.key,
      ip: forEach.getString('ip'),
      labels: forEach.getStringMap('labels'),
    });

    const far = {
      hostname: 'edge01',
      ip: Token.asString(seed('ip')),
      labels: { far: `"${Token.asString(seed('far'))}` },
    };
    new Host(edge!, carrier, { ...pay.identity, ...far, carrier });
  }
}
