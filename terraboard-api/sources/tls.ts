import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { messageOf } from '../../core/model/errors.js';
import type { TlsSettings } from './settings.js';

/** The text of a file that a setting names. */
export function readSetting(source: string, key: string, file: string, folder: string): string {
  try {
    return readFileSync(resolve(folder, file), 'utf8');
  } catch (error) {
    throw new Error(`Cannot read the ${key} of the source ${source}: ${messageOf(error)}`);
  }
}

function readPem(settings: TlsSettings, key: 'ca-file' | 'cert-file' | 'key-file', folder: string): string | undefined {
  const file = settings[key];
  const text = file && readSetting(settings.name, key, file, folder);
  if (text === undefined || text.includes('-----BEGIN ')) return text;
  throw new Error(`The ${key} of the source ${settings.name} is not in PEM form: ${file}`);
}

/** The private CA comes on top of the public ones: sign-in and downloads are often on other hosts. */
export function authoritiesOf(settings: TlsSettings, folder: string): string[] | undefined {
  const ca = readPem(settings, 'ca-file', folder);
  return ca === undefined ? undefined : [...rootCertificates, ca];
}

/** Made once for a source, since parsing the public CAs takes longer than a handshake. */
export function secureContextOf(settings: TlsSettings, folder: string): SecureContext | undefined {
  const ca = authoritiesOf(settings, folder);
  const [cert, key] = [readPem(settings, 'cert-file', folder), readPem(settings, 'key-file', folder)];
  try {
    return ca || cert ? createSecureContext({ ca, cert, key }) : undefined;
  } catch (error) {
    throw new Error(`Cannot use the cert-file and key-file of the source ${settings.name}: ${messageOf(error)}`);
  }
}
