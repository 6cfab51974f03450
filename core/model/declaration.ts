export type Kind = 'application' | 'host' | 'group';

export const HOST_STATUSES = ['active', 'provisioning', 'maintenance'] as const;
export type HostStatus = (typeof HOST_STATUSES)[number];

/** Keyed by users' text. Maps that the model makes have no prototype, so any key is safe to look up. */
export type TextMap<Value> = Readonly<Record<string, Value>>;

export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json };

/** Ansible variables. Unlike in other fields, the order of a list counts, and text is kept as it was written. */
export type Vars = TextMap<Json>;

export interface Scrape {
  readonly job?: string;
  readonly path?: string;
  readonly scheme?: 'http' | 'https';
}

/** Together these name an application. */
export interface ApplicationName {
  readonly project: string;
  readonly service: string;
  readonly application: string;
}

export interface SharedFields extends ApplicationName {
  readonly environment?: string;
  readonly zone?: string;
  readonly labels?: TextMap<string>;
  readonly vars?: Vars;
  readonly groups?: readonly string[];
}

export interface ApplicationFields extends SharedFields {
  readonly accounts?: readonly string[];
  readonly domains?: readonly string[];
  readonly vservers?: readonly string[];
  readonly outbounds?: readonly string[];
  readonly keys?: readonly string[];
  readonly ports?: readonly string[];
  readonly metrics?: TextMap<number>;
  readonly scrape?: TextMap<Scrape>;
  readonly description?: string;
  readonly deployment?: string;
}

export interface HostFields extends SharedFields {
  readonly hostname: string;
  readonly ip?: string;
  readonly status?: HostStatus;
  readonly instance_id?: string;
}

export interface GroupFields {
  readonly name: string;
  readonly project: string;
  readonly environment?: string;
  readonly children?: readonly string[];
  readonly vars?: Vars;
  readonly order?: readonly string[];
}

export interface FieldsOf {
  application: ApplicationFields;
  host: HostFields;
  group: GroupFields;
}

export function applicationId({ project, service, application }: ApplicationName): string {
  return `${project}/${service}/${application}`;
}

export function hostId(host: ApplicationName & { readonly hostname: string }): string {
  return `${applicationId(host)}/${host.hostname}`;
}

export function groupId({ project, name }: GroupFields): string {
  return `${project}/${name}`;
}

/** Hostnames are compared ignoring case. */
export function hostKey(hostname: string): string {
  return hostname.toLowerCase();
}
