import type { Only, Scope } from '../model/access.js';

export interface Token {
  readonly name: string;
  readonly token: string;
  readonly scopes: readonly Scope[];
  readonly only?: Only;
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
  /** PEM text. */
  readonly tls?: { readonly cert: string; readonly key: string };
  readonly corsOrigins?: readonly string[];
  readonly maxLongPolls?: number;
}

export const DEFAULT_LISTEN: ListenAddress = { host: '127.0.0.1', port: 8080 };
export const DEFAULT_MAX_LONG_POLLS = 1000;
