// The fields as users see them in their editor. A test holds the names, types and comments to core/model/fields.ts.
import type { HostStatus } from '../../core/model/declaration.js';

/** The form in which a declaration reaches the state. All three are read alike. */
export type Carrier = 'null_resource' | 'terraform_data' | 'provider';

/** Any string, which a token is, without hiding a union's own words from the editor. */
type StringToken = string & {};

/** What a host needs to find its application. */
export interface ApplicationIdentity {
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
}

export interface SharedProps extends ApplicationIdentity {
  /** Your own labels. No key starts `__ansible_`. */
  readonly labels?: Readonly<Record<string, string>>;
  /**
   * The form that this declaration takes in the state.
   *
   * @default - that of the nearest application or `setDefaultCarrier` above it, else `null_resource`
   */
  readonly carrier?: Carrier;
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

export interface ApplicationFieldProps extends SharedProps {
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
}

export interface HostFieldProps extends SharedProps {
  /** Letters, digits, `.`, `-` and `_`; not `all`, `ungrouped` or starting `-`. Compared ignoring case. */
  readonly hostname: string;
  /** An IPv4 or IPv6 address. Null and `""` mean none yet. */
  readonly ip?: string | null;
  /** `active` (the default), `provisioning` or `maintenance`. */
  readonly status?: HostStatus | StringToken;
  /** The VM's own id, so that a rebuild shows. */
  readonly instance_id?: string;
}

/** The meta-arguments that a declaration hands to its resource. */
export type MetaArgument = 'dependsOn' | 'count' | 'forEach' | 'lifecycle' | 'provider';

/** A host's props without the names that its application gives. */
export type WithoutNames<Props> = Omit<Props, 'project' | 'service' | 'application'>;
