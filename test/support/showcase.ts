// The example fleet with all that the pages can show: history, a lock, findings and plans.
import { readFileSync, renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, tempFolder, writeFiles } from './files.js';
import { startKabang } from './kabang.js';
import { application, group, host, stateText, type Instance } from './states.js';

export const LEDGER = { project: 'cards', service: 'ledger', application: 'ledger', environment: 'prod' };
export const LEDGER_STATE = 'payments/ledger.tfstate';

const HOUR_MS = 3_600_000;
const HOSTS_BY_SERIAL = [2, 3, 3, 6, 7];

function machine(number: number, size: string): Instance[] {
  const [name, ip] = [`ledger-0${number}`, `127.0.4.1${number}`];
  const tags = { Name: name, team: 'payments' };
  const attributes = { id: `i-0a1b2c3d4e5f${number}`, instance_type: size, private_ip: ip, tags };
  const status = number === 2 ? 'maintenance' : 'active';
  return [
    { type: 'aws_instance', name: `node_${number}`, module: 'module.ledger', attributes },
    host(name, { ...LEDGER, ip, status, zone: number % 2 ? 'seoul' : 'busan' }, { module: 'module.ledger' }),
  ];
}

function ledgerState(serial: number, more: Instance[] = []) {
  const isLatest = serial >= HOSTS_BY_SERIAL.length;
  const hosts = HOSTS_BY_SERIAL[serial - 1] ?? HOSTS_BY_SERIAL.at(-1)!;
  const settings = ['[server]', 'port = 8443', `workers = ${isLatest ? 16 : 8}`, 'timeout = "30s"', ''].join('\n');
  const database = {
    id: 'ledger',
    engine_version: isLatest ? '16.4' : '15.8',
    allocated_storage: isLatest ? 500 : 250,
    password: 'correct-horse-battery',
    tags: { team: 'payments', ...(isLatest && { backup: 'hourly' }) },
  };
  const fields = {
    ...LEDGER,
    description: 'Double-entry record of every card payment',
    deployment: 'systemd',
    accounts: ['app'],
    ports: ['8443:app'],
    labels: { team: 'payments', tier: 'backend' },
    metrics: { ledger: 9090, jvm: 9404 },
    groups: ['jvm'],
    vars: { heap_mb: 8192, backup: false },
  };
  const instances = [
    application(fields, { module: 'module.ledger' }),
    ...Array.from({ length: hosts }, (_, at) =>
      machine(at + 1, isLatest && at === 0 ? 'm7i.2xlarge' : 'm7i.large'),
    ).flat(),
    { type: 'aws_db_instance', name: 'main', module: 'module.database', attributes: database },
    { type: 'aws_ssm_parameter', name: 'settings', attributes: { id: '/ledger/settings', description: settings } },
    ...(isLatest ? [] : [{ type: 'aws_sqs_queue', name: 'retries', attributes: { id: 'ledger-retries' } }]),
    ...more,
  ];
  const outputs = {
    nodes: { value: hosts, type: 'number' },
    endpoint: { value: 'ledger.example.com:8443', type: 'string' },
    admin: { value: 'correct-horse-battery', type: 'string', sensitive: true },
  };
  return stateText(instances, { serial, lineage: 'b7e1c2d4-ledger', terraform_version: '1.10.5', outputs });
}

const FRAUD = { project: 'cards', service: 'risk', application: 'fraud-scoring', environment: 'prod' };
const FRAUD_STATE = stateText(
  [
    application({ ...FRAUD, description: 'Scores each payment before it is authorised', metrics: { model: 9102 } }),
    group('payments', { project: 'cards', children: ['jvm'], vars: { ansible_user: 'deploy' }, order: ['ledger-03'] }),
    host('fraud-01', { ...FRAUD, ip: '127.0.5.11', zone: 'seoul' }),
    host('fraud-02', { ...FRAUD, status: 'provisioning', zone: 'seoul' }),
    host('fraud-03', { ...FRAUD, application: 'fraud-scorng', ip: '127.0.5.13' }),
    { type: 'aws_instance', name: 'trainer', attributes: { id: 'i-0f9e8d7c6b5a', private_ip: '127.0.5.40' } },
  ],
  { serial: 31, lineage: '4c9a7e10-fraud', terraform_version: '1.9.8' },
);

function change(address: string, actions: string[], before: unknown, after: unknown, more = {}) {
  const [, module, type, name] = /^(?:(module\.\w+)\.)?(\w+)\.(\w+)$/.exec(address)!;
  return { address, module_address: module, mode: 'managed', type, name, change: { actions, before, after, ...more } };
}

export const PLAN = {
  lineage: 'b7e1c2d4-ledger',
  terraform_version: '1.10.5',
  git_remote: 'git@git.example.com:cards/ledger.git',
  git_commit: '9f2c41ab7d03e5586c1b0e2f4a7d9c3b8e6f1a20',
  ci_url: 'https://ci.example.com/cards/ledger/412',
  source: 'merge request',
  exit_code: 2,
  plan_json: {
    format_version: '1.2',
    resource_changes: [
      change('module.database.aws_db_instance.main', ['update'], { multi_az: false }, { multi_az: true }),
      change(
        'module.ledger.aws_instance.node_3',
        ['delete', 'create'],
        { id: 'i-0a1b2c3d4e5f3', ami: 'ami-0c9c942bd7bf113a2' },
        { ami: 'ami-04c596dcf23eb98d8' },
        { after_unknown: { id: true }, replace_paths: [['ami']] },
      ),
      change('module.ledger.aws_instance.node_8', ['create'], null, { instance_type: 'm7i.large' }),
      change('aws_ssm_parameter.settings', ['no-op'], { id: '/ledger/settings' }, { id: '/ledger/settings' }),
    ],
    output_changes: { nodes: { actions: ['update'], before: 7, after: 8 } },
  },
};

/** `prefix` is a path prefix; `settings` go into the configuration. The first token, if any, must allow everything. */
export async function startShowcase({ prefix = '', ...settings }: { prefix?: string; auth?: any } = {}) {
  const sources = ['example', 'payments'].map((name) => ({ name, type: 'local', path: name }));
  const folder = tempFolder({ 'kabang.yaml': JSON.stringify({ sources, ...settings }) });

  /** Whole at once, as an object store would have it. */
  function write(path: string, text: string | Uint8Array, hoursAgo = 0) {
    writeFiles(folder, { [`${path}.new`]: text });
    const time = new Date(Date.now() - hoursAgo * HOUR_MS);
    utimesSync(join(folder, `${path}.new`), time, time);
    renameSync(join(folder, `${path}.new`), join(folder, path));
  }

  for (const [name, hoursAgo] of Object.entries({ dev: 5, prod: 30, recovery: 900 })) {
    write(`example/${name}.tfstate`, readFileSync(join(ROOT, `examples/states/${name}.tfstate`)), hoursAgo);
  }
  write('payments/fraud.tfstate', FRAUD_STATE, 0.1);
  write(LEDGER_STATE, ledgerState(1), 400);

  const args = ['serve', '--config', join(folder, 'kabang.yaml'), ...(prefix ? ['--base-url', prefix] : [])];
  const server = await startKabang(args);
  const token = settings.auth?.tokens[0].token;
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const post = (path: string, body = {}) => server.get(path, { method: 'POST', headers, body: JSON.stringify(body) });

  for (const [at, hoursAgo] of [240, 170, 52, 2].entries()) {
    write(LEDGER_STATE, ledgerState(at + 2), hoursAgo);
    await post('/api/sync');
  }
  const lock = { ID: '1d6f0c52', Operation: 'OperationTypeApply', Who: 'deploy@runner-7', Created: new Date() };
  write('payments/.fraud.tfstate.lock.info', JSON.stringify(lock));
  await post('/api/sync');
  const earlier = { ...PLAN, git_commit: '31d8e7c05ab2', source: 'schedule', plan_json: { planned_values: {} } };
  await post('/api/plans?return=id', { ...earlier, exit_code: 0, ci_url: 'https://ci.example.com/cards/ledger/409' });
  await post('/api/plans?return=id', { ...earlier, exit_code: 1, lineage: '4c9a7e10-fraud', ci_url: '' });
  await post('/api/plans?return=id', PLAN);
  return { ...server, folder, write, post };
}

/** Every page that needs no automation, by a name, with something that only it says. */
export const PAGES: Record<string, [path: string, says: string]> = {
  overview: ['/', 'Terraform versions'],
  applications: ['/applications', 'Double-entry record'],
  application: ['/application?id=openbanking/openbanking/openbanking-api&host=openbanking-api-01', 'account_nginx'],
  crowded: ['/application?id=cards/ledger/ledger', '2 more hosts'],
  hosts: ['/hosts', '127.0.1.11'],
  host: ['/host?name=openbanking-api-01', 'not chosen'],
  groups: ['/groups', 'ansible_user'],
  group: ['/group?id=payments', 'ledger-07'],
  activity: ['/activity', 'host added'],
  automations: ['/automations', 'No automation is configured'],
  runs: ['/runs', 'No run is recorded'],
  findings: ['/findings', 'application-missing'],
  connect: ['/connect?project=openbanking', 'http-sd/endpoints?project=openbanking'],
  ansible: ['/connect?to=ansible&environment=prod&project=cards', 'terraboard_url'],
  states: ['/states', 'example/recovery.tfstate'],
  state: [`/state?id=${LEDGER_STATE}`, 'module.database'],
  resource: [`/state?id=${LEDGER_STATE}&address=module.database.aws_db_instance.main`, 'sensitive'],
  outputs: ['/state?id=payments/fraud.tfstate&tab=outputs', 'deploy@runner-7 for apply'],
  timeline: [`/state?id=${LEDGER_STATE}&tab=timeline`, 'plan 3'],
  diff: [`/state?id=${LEDGER_STATE}&tab=diff`, 'workers = 16'],
  search: ['/search?value=127.0.4.', 'private_ip'],
  plans: ['/plans', 'merge request'],
  plan: ['/plan?id=3', 'forces replacement'],
};
