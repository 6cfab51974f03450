// Whether a connection to PostgreSQL is encrypted when nothing says. Left to itself, the driver would not encrypt it.
import pg from 'pg';
import { messageOf } from '../core/model/errors.js';
import { isLoopback } from '../core/server/addresses.js';

/** As `sslmode=require`, which is Terraform's default. What the URL says of TLS replaces it. */
export function tlsByDefault(url: string): Pick<pg.ClientConfig, 'ssl'> {
  return process.env.PGSSLMODE || hostOf(url).startsWith('/') ? {} : { ssl: { rejectUnauthorized: false } };
}

/** Making a client connects nothing. It is asked since a host can also come from the query or from PGHOST. */
function hostOf(url: string): string {
  return new pg.Client(url).host;
}

export function isOnThisMachine(url: string): boolean {
  return isLoopback(hostOf(url));
}

export function lacksTls(error: unknown): boolean {
  return messageOf(error) === 'The server does not support SSL connections';
}

export function noTlsMessage(setting: string): string {
  return `the server offers no TLS; turn it on, or put sslmode=disable in ${setting} to send everything unencrypted`;
}
