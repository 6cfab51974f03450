export type Kind = 'application' | 'host';

export const HOST_STATUSES = ['active', 'provisioning', 'maintenance'] as const;
export type HostStatus = (typeof HOST_STATUSES)[number];

/** Keyed by users' text. Maps that the model makes have no prototype, so any key is safe to look up. */
export type TextMap<Value> = Readonly<Record<string, Value>>;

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

export interface FieldsOf {
  application: ApplicationFields;
  host: HostFields;
}

export function applicationId({ project, service, application }: ApplicationName): string {
  return `${project}/${service}/${application}`;
}

export function hostId(host: ApplicationName & { readonly hostname: string }): string {
  return `${applicationId(host)}/${host.hostname}`;
}

/** Hostnames are compared ignoring case. */
export function hostKey(hostname: string): string {
  return hostname.toLowerCase();
}
