// Bytes in, a redacted state out. The content alone decides what a document is; a file name proves nothing.
import { constants } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../core/model/errors.js';
import { decodeText } from '../../core/model/text.js';
import { decrypt, type EncryptionSettings } from './decrypt.js';
import type { Document } from './document.js';
import { readCurrent } from './formats/current.js';
import { failureSigns } from './formats/failures.js';
import { readLegacy } from './formats/legacy.js';
import { isPlan, readShown } from './formats/shown.js';
import { isJsonObject, parseExact, type JsonObject } from './json.js';
import type { Redactor } from './redact.js';
import type { Draft } from './shape.js';
import { Unreadable } from './unreadable.js';

export interface ReadOptions {
  redactor: Redactor;
  encryption?: EncryptionSettings;
}

/** Enough of the start to tell what a file is. */
const START_BYTES = 4096;

const SHOWN_MEMBERS = new Set(['format_version', 'terraform_version', 'values', 'checks']);
const STATE_MEMBERS = ['lineage', 'serial', 'terraform_version'];

function foreign(reason: string): Document {
  return { kind: 'foreign', reason };
}

/**
 * Whether the bytes open a JSON object, or may be the remains of a state: blank, or with other text in front. Only
 * ASCII counts, so that a state in a wrong encoding is reported as unreadable and not skipped.
 */
function mayBeState(bytes: Uint8Array): boolean {
  const start = Buffer.from(bytes.subarray(0, START_BYTES)).toString('latin1');
  if (start.startsWith('tfstate\x01'))
    throw new Unreadable('it is in the binary format of the first Terraform releases');
  const ascii = start.replace(/[^\n -~]/g, '');
  const isArchive = start.startsWith('PK') || start.startsWith('ustar', 257);
  return /^\s*(?:\{|$)/.test(ascii) || (!isArchive && /^ {0,8}"lineage":/m.test(ascii));
}

function decode(bytes: Uint8Array): string {
  try {
    return decodeText(bytes);
  } catch (error) {
    throw new Unreadable(messageOf(error));
  }
}

export function parseBytes(bytes: Uint8Array): unknown {
  if (bytes.length > constants.MAX_STRING_LENGTH)
    throw new Unreadable('it is over 512 MB, the most that can be parsed');
  return parseExact(decode(bytes));
}

/** A state as a backend holds it, whole or in part. */
export function isRawState(file: JsonObject): boolean {
  return ['resources', 'modules', 'outputs'].some((member) => member in file);
}

function isPointer(file: JsonObject): boolean {
  const namesBackend = 'backend' in file || 'remote' in file || 'state_store' in file;
  if (!namesBackend || typeof file.version !== 'number' || 'resources' in file) return false;
  // Before Terraform 0.9 the pointer was also a copy of the state.
  return readLegacy(file).resources.length === 0;
}

function refuseRepeats({ resources }: Draft): void {
  const seen = new Set<string>();
  for (const { address } of resources) {
    if (seen.has(address)) throw new Unreadable(`resource instance number ${seen.size + 1} repeats an earlier address`);
    seen.add(address);
  }
}

function draftOf(file: JsonObject): Draft | undefined {
  const { version } = file;
  if ('format_version' in file) {
    const isState = isJsonObject(file.values) || Object.keys(file).every((key) => SHOWN_MEMBERS.has(key));
    return isState ? readShown(file) : undefined;
  }
  const hasMembers = STATE_MEMBERS.some((member) => member in file);
  if (version === 4 && (hasMembers || Array.isArray(file.resources))) {
    if ('modules' in file) throw new Unreadable('it claims format 4, but has the modules of an older format');
    return readCurrent(file);
  }
  if ((version === 1 || version === 2 || version === 3) && (hasMembers || Array.isArray(file.modules))) {
    if ('resources' in file) throw new Unreadable(`it claims format ${version}, but has the resources of format 4`);
    return readLegacy(file);
  }
  if (!('lineage' in file || ('serial' in file && 'version' in file))) return undefined;
  throw new Unreadable('its version is not one of the state formats 1 to 4; if it is newer, upgrade Kabang');
}

function readFile(file: JsonObject, redactor: Redactor): Document {
  if (isPlan(file)) return foreign('it is a plan, not a state');
  if (isPointer(file)) return { kind: 'pointer' };
  const draft = draftOf(file);
  if (!draft) return foreign('it is JSON, but not a state');
  refuseRepeats(draft);
  return { kind: 'state', state: redactor.state(draft), signs: failureSigns(file) };
}

function read(bytes: Uint8Array, { redactor, encryption }: ReadOptions): Document {
  if (bytes.length === 0) return { kind: 'empty' };
  const file = mayBeState(bytes) && parseBytes(bytes);
  if (!isJsonObject(file)) return foreign('it is not a JSON object');
  if (!('encryption_version' in file)) return readFile(file, redactor);
  const plain = decrypt(file, encryption);
  const inner = mayBeState(plain) && parseBytes(plain);
  if (!isJsonObject(inner)) return foreign('it is encrypted by OpenTofu, but holds no state');
  if (['lineage', 'serial'].some((name) => name in file && !isDeepStrictEqual(file[name], inner[name]))) {
    throw new Unreadable('its lineage or serial differs from that of the encrypted state inside it');
  }
  return readFile(inner, redactor);
}

export function readDocument(bytes: Uint8Array, options: ReadOptions): Document {
  try {
    return read(bytes, options);
  } catch (error) {
    if (error instanceof Unreadable) return { kind: 'unreadable', reason: error.message };
    throw error;
  }
}
