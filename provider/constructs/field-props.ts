// Generated from core/model/fields.ts by "npm run generate". Do not edit.
import type { HostStatus } from '../../core/model/declaration.js';

/** Any string, which a token is, without hiding a union's own words from the editor. */
type StringToken = string & {};

/** The fields of an application. */
export interface ApplicationFieldProps {
  /** The project that it belongs to, such as `shop`. It must not contain `/`. */
  readonly project: string;
  /** The service within the project, such as `web`. It must not contain `/`. */
  readonly service: string;
  /** The application within the service, such as `api`. It must not contain `/`. */
  readonly application: string;
  /** Such as `prod`. Defaults to the source's `environment`, then to a workspace other than `default`. */
  readonly environment?: string;
  /** Where it runs, such as a data centre. */
  readonly zone?: string;
  /** Your own labels, such as a `team`. A key must not start with `__ansible_`. */
  readonly labels?: Readonly<Record<string, string>>;
  /** System accounts on its hosts. Each becomes an Ansible group, and must not contain a comma. */
  readonly accounts?: readonly string[];
  /** Domains or URLs that it serves. An item must not contain a comma. */
  readonly domains?: readonly string[];
  /** Virtual servers of the load balancers in front of it. */
  readonly vservers?: readonly string[];
  /** Destinations that it connects to. */
  readonly outbounds?: readonly string[];
  /** Names of the keys that it uses. Private key text is refused. */
  readonly keys?: readonly string[];
  /** Ports that it listens on, as `PORT[/tcp|/udp][:name]`, such as `80:nginx` or `53/udp`. */
  readonly ports?: readonly string[];
  /** The ports that Prometheus is to scrape, each under a name, such as `{ nginx = 9913 }`. */
  readonly metrics?: Readonly<Record<string, number>>;
  /** How to scrape a key of `metrics`: its `job`, `path` and `scheme`, each optional. */
  readonly scrape?: Readonly<Record<string, Scrape>>;
  /** What it is for, in free text. */
  readonly description?: string;
  /** How it is deployed, such as `docker`. */
  readonly deployment?: string;
  /** Ansible variables of the application's group. Any JSON. */
  readonly vars?: Readonly<Record<string, unknown>>;
  /** Ansible groups that its hosts are in. */
  readonly groups?: readonly string[];
}

/** The fields of a host. */
export interface HostFieldProps {
  /** The project that it belongs to, such as `shop`. It must not contain `/`. */
  readonly project: string;
  /** The service within the project, such as `web`. It must not contain `/`. */
  readonly service: string;
  /** The application within the service, such as `api`. It must not contain `/`. */
  readonly application: string;
  /** Such as `prod`. Defaults to the source's `environment`, then to a workspace other than `default`. */
  readonly environment?: string;
  /** Where it runs, such as a data centre. */
  readonly zone?: string;
  /** Your own labels, such as a `team`. A key must not start with `__ansible_`. */
  readonly labels?: Readonly<Record<string, string>>;
  /** Its name: letters, digits, `.`, `-` and `_`, compared ignoring case. It must not start with `-`, or be `all` or `ungrouped`. */
  readonly hostname: string;
  /** An IPv4 or IPv6 address. Null and `""` mean none yet. */
  readonly ip?: string | null;
  /** `active` (the default), `provisioning` or `maintenance`. No play reaches a host in maintenance. */
  readonly status?: HostStatus | StringToken;
  /** The VM's own id. When it changes, Kabang knows that the machine was rebuilt. */
  readonly instance_id?: string;
  /** Ansible variables of the host. Any JSON. */
  readonly vars?: Readonly<Record<string, unknown>>;
  /** Ansible groups that it is in, beside its application's. */
  readonly groups?: readonly string[];
}

/** The fields of a group. */
export interface GroupFieldProps {
  /** The Ansible group's name, which is served as written. */
  readonly name: string;
  /** The project that it belongs to, such as `shop`. It must not contain `/`. */
  readonly project: string;
  /** Such as `prod`. Defaults to the source's `environment`, then to a workspace other than `default`. */
  readonly environment?: string;
  /** Groups whose hosts are in this one too. */
  readonly children?: readonly string[];
  /** Ansible variables of the group. Any JSON. */
  readonly vars?: Readonly<Record<string, unknown>>;
  /** Hostnames that come first in it, in this order. */
  readonly order?: readonly string[];
}

/** How Prometheus scrapes one port of `metrics`. */
export interface Scrape {
  /** The `job` label. Defaults to the key without `__meta_` and a trailing number. */
  readonly job?: string;
  /** The path to scrape, such as `/actuator/prometheus`. */
  readonly path?: string;
  /** `http` or `https`. */
  readonly scheme?: 'http' | 'https' | StringToken;
}
