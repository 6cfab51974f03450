import type { Only, Scope } from '../model/access.js';

/** How to read something again from the files that it came from. `read` throws if they are wrong. */
export interface Renewal<Value> {
  readonly files: readonly string[];
  readonly read: () => Value;
}

/** PEM text. */
export interface Certificate {
  readonly cert: string;
  readonly key: string;
}

export interface Token {
  readonly name: string;
  readonly token: string;
  readonly scopes: readonly Scope[];
  readonly only?: Only;
  readonly renewal?: Renewal<string>;
}

export interface ListenAddress {
  readonly host: string;
  readonly port: number;
}

export interface BaseUrl {
  /** Empty, or with a slash in front and none behind. */
  readonly path: string;
  /** Where users reach the server, if a whole URL was given. */
  readonly origin?: string;
}

/** What every HTTP service is told. Whatever is left out is off. */
export interface ServerSettings {
  readonly listen?: ListenAddress;
  readonly baseUrl?: BaseUrl;
  /** Allows listening beyond loopback without tokens. */
  readonly noAuth?: boolean;
  readonly tokens?: readonly Token[];
  /** Addresses or CIDR ranges whose identity headers are believed. */
  readonly trustedProxies?: readonly string[];
  readonly tls?: Certificate & { readonly renewal?: Renewal<Certificate> };
  readonly corsOrigins?: readonly string[];
  readonly maxLongPolls?: number;
}

export const DEFAULT_LISTEN: ListenAddress = { host: '127.0.0.1', port: 8080 };
export const TLS_OPTIONS = { minVersion: 'TLSv1.2' } as const;
export const DEFAULT_MAX_LONG_POLLS = 1000;
