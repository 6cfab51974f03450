// The one schema. The provider, the constructs, the reader and the reference page derive from it.
import { HOST_STATUSES, type FieldsOf, type Kind, type Scrape, type SharedFields } from './declaration.js';
import { canonicalIp, metricLabel, OWN_LABEL_PREFIX, parsePortEntry, PRIVATE_KEY_TEXT } from './formats.js';
import { groupNameProblem } from './variables.js';

/** Says what is wrong with a text, or nothing. */
export type Rule = (text: string) => string | undefined;

export interface Field {
  readonly type: 'string' | 'list(string)' | 'map(string)' | 'map(number)' | 'map(object)' | 'map(any)';
  readonly description: string;
  readonly required?: true;
  /** Free text, whose surrounding space is kept. */
  readonly prose?: true;
  /** Applies to a string, to each item of a list, or to each key of a map. */
  readonly rule?: Rule;
}

function quoted(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}

function rule(holds: (text: string) => boolean, complaint: string): Rule {
  return (text) => (holds(text) ? undefined : `${quoted(text)} ${complaint}`);
}

function oneOf(choices: readonly string[]): Rule {
  return rule((text) => choices.includes(text), `is not one of ${choices.join(', ')}`);
}

function hostname(text: string): string | undefined {
  if (!/^[\w.-]+$/.test(text)) return `${quoted(text)} may hold only ASCII letters, digits, ".", "-" and "_"`;
  if (text.startsWith('-')) return `${quoted(text)} must not start with "-"`;
  if (/^(?:all|ungrouped)$/i.test(text)) return `${quoted(text)} is a name that Ansible reserves`;
  return text.length > 253 ? `${quoted(text)} is longer than 253 characters` : undefined;
}

const name = rule((text) => !text.includes('/'), 'must not contain "/"');
const noComma = rule((text) => !text.includes(','), 'must not contain a comma; write one item for each');
const notAnsibleMarker = rule((key) => !key.startsWith('__ansible_'), 'must not start with "__ansible_"');
const notOwnLabel = rule(
  (key) => !metricLabel(key).startsWith(OWN_LABEL_PREFIX),
  `would become a label under ${OWN_LABEL_PREFIX}, which is reserved`,
);

function groupName(text: string): string | undefined {
  const problem = groupNameProblem(text);
  return problem && `${quoted(text)} ${problem}`;
}

const SHARED = {
  project: {
    type: 'string',
    required: true,
    rule: name,
    description: 'The project that it belongs to, such as `shop`. It must not contain `/`.',
  },
  service: {
    type: 'string',
    required: true,
    rule: name,
    description: 'The service within the project, such as `web`. It must not contain `/`.',
  },
  application: {
    type: 'string',
    required: true,
    rule: name,
    description: 'The application within the service, such as `api`. It must not contain `/`.',
  },
  environment: {
    type: 'string',
    description: "Such as `prod`. Defaults to the source's `environment`, then to a workspace other than `default`.",
  },
  zone: { type: 'string', description: 'Where it runs, such as a data centre.' },
  labels: {
    type: 'map(string)',
    rule: notAnsibleMarker,
    description: 'Your own labels, such as a `team`. A key must not start with `__ansible_`.',
  },
} as const satisfies Record<Exclude<keyof SharedFields, 'vars' | 'groups'>, Field>;

export const FIELDS = {
  application: {
    ...SHARED,
    accounts: {
      type: 'list(string)',
      rule: noComma,
      description: 'System accounts on its hosts. Each becomes an Ansible group, and must not contain a comma.',
    },
    domains: {
      type: 'list(string)',
      rule: noComma,
      description: 'Domains or URLs that it serves. An item must not contain a comma.',
    },
    vservers: { type: 'list(string)', description: 'Virtual servers of the load balancers in front of it.' },
    outbounds: { type: 'list(string)', description: 'Destinations that it connects to.' },
    keys: {
      type: 'list(string)',
      // The complaint must not repeat the value.
      rule: (text) => (PRIVATE_KEY_TEXT.test(text) ? "holds private key text; give only the key's name" : undefined),
      description: 'Names of the keys that it uses. Private key text is refused.',
    },
    ports: {
      type: 'list(string)',
      rule: rule((text) => !!parsePortEntry(text), 'is not PORT[/tcp|/udp][:name] with a port from 1 to 65535'),
      description: 'Ports that it listens on, as `PORT[/tcp|/udp][:name]`, such as `80:nginx` or `53/udp`.',
    },
    metrics: {
      type: 'map(number)',
      rule: (key) => notAnsibleMarker(key) ?? notOwnLabel(key),
      description: 'The ports that Prometheus is to scrape, each under a name, such as `{ nginx = 9913 }`.',
    },
    scrape: {
      type: 'map(object)',
      description: 'How to scrape a key of `metrics`: its `job`, `path` and `scheme`, each optional.',
    },
    description: { type: 'string', prose: true, description: 'What it is for, in free text.' },
    deployment: { type: 'string', description: 'How it is deployed, such as `docker`.' },
    vars: { type: 'map(any)', description: "Ansible variables of the application's group. Any JSON." },
    groups: { type: 'list(string)', rule: groupName, description: 'Ansible groups that its hosts are in.' },
  },
  host: {
    ...SHARED,
    hostname: {
      type: 'string',
      required: true,
      rule: hostname,
      description:
        'Its name: letters, digits, `.`, `-` and `_`, compared ignoring case. It must not start with `-`, or be `all` or `ungrouped`.',
    },
    ip: {
      type: 'string',
      rule: rule((text) => !!canonicalIp(text), 'is not an IPv4 or IPv6 address'),
      description: 'An IPv4 or IPv6 address. Null and `""` mean none yet.',
    },
    status: {
      type: 'string',
      rule: oneOf(HOST_STATUSES),
      description: '`active` (the default), `provisioning` or `maintenance`. No play reaches a host in maintenance.',
    },
    instance_id: {
      type: 'string',
      description: "The VM's own id. When it changes, Kabang knows that the machine was rebuilt.",
    },
    vars: { type: 'map(any)', description: 'Ansible variables of the host. Any JSON.' },
    groups: {
      type: 'list(string)',
      rule: groupName,
      description: "Ansible groups that it is in, beside its application's.",
    },
  },
  group: {
    name: {
      type: 'string',
      required: true,
      rule: (text) => (text === 'all' ? undefined : groupName(text)),
      description: "The Ansible group's name, which is served as written.",
    },
    project: SHARED.project,
    environment: SHARED.environment,
    children: {
      type: 'list(string)',
      rule: (text) => (text === 'ungrouped' ? '"ungrouped" is a name that Ansible reserves' : groupName(text)),
      description: 'Groups whose hosts are in this one too.',
    },
    vars: { type: 'map(any)', description: 'Ansible variables of the group. Any JSON.' },
    order: { type: 'list(string)', rule: hostname, description: 'Hostnames that come first in it, in this order.' },
  },
} as const satisfies { [K in Kind]: Record<keyof FieldsOf[K], Field> };

/** The members of each object in `scrape`. */
export const SCRAPE_FIELDS = {
  job: { type: 'string', description: 'The `job` label. Defaults to the key without `__meta_` and a trailing number.' },
  path: {
    type: 'string',
    rule: rule((text) => text.startsWith('/'), 'must start with "/"'),
    description: 'The path to scrape, such as `/actuator/prometheus`.',
  },
  scheme: { type: 'string', rule: oneOf(['http', 'https']), description: '`http` or `https`.' },
} as const satisfies Record<keyof Scrape, Field>;

export type Schema = Readonly<Record<string, Field>>;

export function schemaOf(kind: Kind): Schema {
  return FIELDS[kind];
}
