import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createSecureContext, rootCertificates, type SecureContext, type SecureContextOptions } from 'node:tls';
import { messageOf } from '../../core/model/errors.js';
import { credential, refuseExpired, type Credential } from '../../core/server/credential.js';
import type { TlsSettings } from './settings.js';

const PEM_KEYS = ['ca-file', 'cert-file', 'key-file'] as const;
/** A file that is still being written lacks the end. */
const PEM = /-----BEGIN [^]*-----END [A-Z0-9 ]+-----/;

/** The text of a file that a setting names. */
export function readSetting(source: string, key: string, file: string, folder: string): string {
  try {
    return readFileSync(resolve(folder, file), 'utf8');
  } catch (error) {
    throw new Error(`Cannot read the ${key} of the source ${source}: ${messageOf(error)}`);
  }
}

function readPem(settings: TlsSettings, key: (typeof PEM_KEYS)[number], folder: string): string | undefined {
  const file = settings[key];
  const text = file && readSetting(settings.name, key, file, folder);
  if (text === undefined || PEM.test(text)) return text;
  throw new Error(`The ${key} of the source ${settings.name} is not in PEM form: ${file}`);
}

/** The private CA comes on top of the public ones: sign-in and downloads are often on other hosts. */
export function authoritiesOf(settings: TlsSettings, folder: string): string[] | undefined {
  const ca = readPem(settings, 'ca-file', folder);
  return ca === undefined ? undefined : [...rootCertificates, ca];
}

export interface SourceTls {
  /** The same object until the files are renewed, since parsing the public CAs takes longer than a handshake. */
  readonly secureContext: () => SecureContext | undefined;
  readonly credentials: readonly Credential[];
}

export function tlsOf(settings: TlsSettings, folder: string): SourceTls {
  const files = PEM_KEYS.flatMap((key) => (settings[key] ? resolve(folder, settings[key]) : []));
  if (files.length === 0) return { secureContext: () => undefined, credentials: [] };
  const read = (): { ca?: string[]; cert?: string; key?: string } => ({
    ca: authoritiesOf(settings, folder),
    cert: readPem(settings, 'cert-file', folder),
    key: readPem(settings, 'key-file', folder),
  });

  function contextOf(pem: SecureContextOptions): SecureContext {
    try {
      return createSecureContext(pem);
    } catch (error) {
      throw new Error(`Cannot use the cert-file and key-file of the source ${settings.name}: ${messageOf(error)}`);
    }
  }

  const first = read();
  let context = contextOf(first);
  const renewed = credential(`the certificates of the source ${settings.name}`, first, { files, read }, (fresh) => {
    if (fresh.cert) refuseExpired(fresh.cert);
    context = contextOf(fresh);
  });
  return { secureContext: () => context, credentials: [renewed] };
}
