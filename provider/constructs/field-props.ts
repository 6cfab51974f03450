// Generated from core/model/fields.ts by "npm run generate". Do not edit.
import type { HostStatus } from '../../core/model/declaration.js';

/** Any string, which a token is, without hiding a union's own words from the editor. */
type StringToken = string & {};

/** The fields of an application. */
export interface ApplicationFieldProps {
  /** The project. No `/`. */
  readonly project: string;
  /** The service within the project. No `/`. */
  readonly service: string;
  /** The application within the service. No `/`. */
  readonly application: string;
  /** Such as `prod`. Defaults to the source's `environment`, then to a workspace other than `default`. */
  readonly environment?: string;
  /** Where it runs, such as a data centre. */
  readonly zone?: string;
  /** Your own labels. No key starts `__ansible_`. */
  readonly labels?: Readonly<Record<string, string>>;
  /** System accounts on its hosts. No commas. */
  readonly accounts?: readonly string[];
  /** Domains or URLs that it serves. No commas. */
  readonly domains?: readonly string[];
  /** Virtual servers of the load balancers in front of it. */
  readonly vservers?: readonly string[];
  /** Destinations that it connects to. */
  readonly outbounds?: readonly string[];
  /** Names of the keys that it uses. Private key text is refused. */
  readonly keys?: readonly string[];
  /** Ports that it listens on, such as `80:nginx` or `53/udp`. */
  readonly ports?: readonly string[];
  /** Label name to the port of an exporter, 1 to 65535. */
  readonly metrics?: Readonly<Record<string, number>>;
  /** For a key of `metrics`: its `job`, `path` and `scheme`, each optional. */
  readonly scrape?: Readonly<Record<string, Scrape>>;
  /** Free text. */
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
  /** The project. No `/`. */
  readonly project: string;
  /** The service within the project. No `/`. */
  readonly service: string;
  /** The application within the service. No `/`. */
  readonly application: string;
  /** Such as `prod`. Defaults to the source's `environment`, then to a workspace other than `default`. */
  readonly environment?: string;
  /** Where it runs, such as a data centre. */
  readonly zone?: string;
  /** Your own labels. No key starts `__ansible_`. */
  readonly labels?: Readonly<Record<string, string>>;
  /** Letters, digits, `.`, `-` and `_`; not `all`, `ungrouped` or starting `-`. Compared ignoring case. */
  readonly hostname: string;
  /** An IPv4 or IPv6 address. Null and `""` mean none yet. */
  readonly ip?: string | null;
  /** `active` (the default), `provisioning` or `maintenance`. */
  readonly status?: HostStatus | StringToken;
  /** The VM's own id, so that a rebuild shows. */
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
  /** The project. No `/`. */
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
