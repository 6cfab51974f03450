// Bytes in, a redacted state out. The content alone decides what a document is; a file name proves nothing.
import { constants, isUtf8 } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../core/model/errors.js';
import type { Deposed, Resource } from '../../core/model/resources.js';
import { decodeText } from '../../core/model/text.js';
import { decrypt, type EncryptionSettings } from './decrypt.js';
import type { Document, StateHead } from './document.js';
import { readCurrent } from './formats/current.js';
import { failureSigns } from './formats/failures.js';
import { readLegacy } from './formats/legacy.js';
import { isPlan, readShown } from './formats/shown.js';
import { HALF_HEAP, needsTooMuch } from './heap.js';
import { checkJson } from './json-scan.js';
import { isJsonObject, parseExact, type JsonObject } from './json.js';
import { parseOutline } from './outline.js';
import type { Redactor } from './redact.js';
import { isDeposed, resourcesOf, type Draft } from './shape.js';
import { Unreadable } from './unreadable.js';

export interface ReadOptions {
  redactor: Redactor;
  encryption?: EncryptionSettings;
  /** A larger state is read a resource at a time, which takes a fraction of the memory and parses each twice. */
  wholeBytes?: number;
}

const WHOLE_BYTES = 4 * 2 ** 20;

type Visit = (resource: Resource) => void;
type Head = Document<StateHead>;

/** Enough of the start to tell what a file is. */
const START_BYTES = 4096;

const SHOWN_MEMBERS = new Set(['format_version', 'terraform_version', 'values', 'checks']);
const STATE_MEMBERS = ['lineage', 'serial', 'terraform_version'];

function foreign(reason: string): Head {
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

/** Without a byte order mark. UTF-8 is not copied. */
function asUtf8(given: Uint8Array): Buffer {
  if (given.length > constants.MAX_STRING_LENGTH)
    throw new Unreadable('it is over 512 MB, the most that can be parsed');
  const bytes = Buffer.from(given.buffer, given.byteOffset, given.length);
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.subarray(bytes.toString('hex', 0, 3) === 'efbbbf' ? 3 : 0);
  if (bytes.length > HALF_HEAP) throw needsTooMuch();
  return Buffer.from(decode(bytes));
}

export function parseBytes(given: Uint8Array): unknown {
  if (given.length <= WHOLE_BYTES) return parseExact(decode(given));
  const bytes = asUtf8(given);
  // The text alone may be more than the heap holds.
  checkJson(bytes);
  return parseExact(bytes.toString());
}

/** A state as a backend holds it, whole or in part. */
export function isRawState(file: JsonObject): boolean {
  return ['resources', 'modules', 'outputs'].some((member) => member in file);
}

function isPointer(file: JsonObject): boolean {
  const namesBackend = 'backend' in file || 'remote' in file || 'state_store' in file;
  if (!namesBackend || typeof file.version !== 'number' || 'resources' in file) return false;
  // Before Terraform 0.9 the pointer was also a copy of the state.
  return resourcesOf(readLegacy(file)).length === 0;
}

function refusingRepeats(visit: Visit): Visit {
  const seen = new Set<string>();
  return (resource) => {
    if (seen.has(resource.address))
      throw new Unreadable(`resource instance number ${seen.size + 1} repeats an earlier address`);
    seen.add(resource.address);
    visit(resource);
  };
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

function readFile(file: JsonObject, isOutline: boolean, redactor: Redactor, visit: Visit): Head {
  if (isPlan(file)) return foreign('it is a plan, not a state');
  if (isPointer(file)) return { kind: 'pointer' };
  const draft = draftOf(file);
  if (!draft) return foreign('it is JSON, but not a state');
  const { instances, ...state } = draft;
  const [deposed, visitLive] = [[] as Deposed[], refusingRepeats(visit)];
  redactor.state({ instances: isOutline ? instances : [...instances()], outputs: state.outputs }, (resource) =>
    isDeposed(resource) ? deposed.push(resource) : visitLive(resource),
  );
  if (deposed.length > 0) state.deposed = deposed;
  return { kind: 'state', state, signs: failureSigns(file, [...new Set(deposed.map((each) => each.deposed))]) };
}

function read(bytes: Uint8Array, { redactor, encryption, wholeBytes = WHOLE_BYTES }: ReadOptions, visit: Visit): Head {
  if (bytes.length === 0) return { kind: 'empty' };
  const isLarge = bytes.length > wholeBytes;
  const parse = (json: Uint8Array): unknown =>
    mayBeState(json) && (isLarge ? parseOutline(asUtf8(json)) : parseBytes(json));
  const file = parse(bytes);
  if (!isJsonObject(file)) return foreign('it is not a JSON object');
  if (!('encryption_version' in file)) return readFile(file, isLarge, redactor, visit);
  const inner = parse(decrypt(file, encryption));
  if (!isJsonObject(inner)) return foreign('it is encrypted by OpenTofu, but holds no state');
  if (['lineage', 'serial'].some((name) => name in file && !isDeepStrictEqual(file[name], inner[name]))) {
    throw new Unreadable('its lineage or serial differs from that of the encrypted state inside it');
  }
  return readFile(inner, isLarge, redactor, visit);
}

/** Hands over each redacted resource in turn, and keeps none. They count only if the document turns out to be a state. */
export function visitDocument(bytes: Uint8Array, options: ReadOptions, visit: Visit): Head {
  try {
    return read(bytes, options, visit);
  } catch (error) {
    if (error instanceof Unreadable) return { kind: 'unreadable', reason: error.message };
    throw error;
  }
}

export function readDocument(bytes: Uint8Array, options: ReadOptions): Document {
  const resources: Resource[] = [];
  const document = visitDocument(bytes, options, (resource) => resources.push(resource));
  return document.kind === 'state' ? { ...document, state: { ...document.state, resources } } : document;
}
