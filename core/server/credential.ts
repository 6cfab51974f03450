// A token or certificate that can be taken up again from its files.
import { X509Certificate } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Renewal } from './settings.js';

export interface Credential {
  readonly name: string;
  readonly files: readonly string[];
  /** Gives whether it took up a new value, and throws if it cannot. */
  renew(): boolean;
}

export function credential<Value>(
  name: string,
  value: Value,
  { files, read }: Renewal<Value>,
  use: (value: Value) => void,
): Credential {
  function renew(): boolean {
    const fresh = read();
    if (isDeepStrictEqual(fresh, value)) return false;
    use(fresh);
    value = fresh;
    return true;
  }
  return { name, files, renew };
}

export function expiryOf(cert: string): number {
  return Date.parse(new X509Certificate(cert).validTo);
}

export function refuseExpired(cert: string): void {
  if (expiryOf(cert) < Date.now()) throw new Error('cert-file holds a certificate that has expired');
}
