// The file in which `kabang http-sd` keeps its last good data. It is JSON lines: a header, then entries, of which the
// first holds the whole fleet and each later one a change.
//
//   {"format":"kabang-http-sd","version":1,"url":"…"}
//   {"id":"prod/web.tfstate",…}            a line for each state of the entry
//   {"revision":"…","removed":[],…}        the rest of the discovery answer, and `saved_at`
//   "9f86…"                                ends the entry: the SHA-256 of every byte of the file before this line
import { createHash, type Hash } from 'node:crypto';
import { discoveryProblem } from '../../core/client/discovery-shape.js';
import { parseJson } from '../../core/client/parse-json.js';
import type { Discovery, DiscoveryState } from '../../core/model/resources.js';
import { isObject } from '../../core/model/values.js';

const FORMAT = 'kabang-http-sd';
const VERSION = 1;
const NEWLINE = 0x0a;
const QUOTE = 0x22;

export type Summary = Omit<Discovery, 'states'> & { saved_at: string };

export type Decoded =
  | { kind: 'fleet'; fleet: Discovery; savedAt: Date }
  | { kind: 'newer'; version: number }
  | { kind: 'unusable'; reason: string };

export function encodeLine(value: DiscoveryState | Summary | string | Record<string, unknown>): Buffer {
  return Buffer.from(`${JSON.stringify(value)}\n`);
}

/** Gives the lines of one file, in order. It hashes each as it is taken, so a large fleet never stalls the process. */
export class Encoder {
  readonly #hash = createHash('sha256');
  /** How much it has given. */
  bytes = 0;

  *start(url: string, states: Iterable<Buffer>, summary: Summary): Generator<Buffer> {
    yield this.#count(encodeLine({ format: FORMAT, version: VERSION, url }));
    yield* this.entry(states, { ...summary, full: true, removed: [] });
  }

  *entry(states: Iterable<Buffer>, summary: Summary): Generator<Buffer> {
    for (const line of states) yield this.#count(line);
    yield this.#count(encodeLine(summary));
    yield this.#count(checksumLine(this.#hash));
  }

  #count(line: Buffer): Buffer {
    this.#hash.update(line);
    this.bytes += line.length;
    return line;
  }
}

function checksumLine(hash: Hash): Buffer {
  return encodeLine(hash.copy().digest('hex'));
}

function* wholeLines(bytes: Buffer): Generator<Buffer, undefined> {
  for (let start = 0, end = bytes.indexOf(NEWLINE); end >= 0; start = end + 1, end = bytes.indexOf(NEWLINE, start)) {
    yield bytes.subarray(start, end + 1);
  }
  // A checksum that lacks only its line break still ends its entry.
  const rest = bytes.subarray(bytes.lastIndexOf(NEWLINE) + 1);
  if (rest.length > 1 && rest[0] === QUOTE && rest.at(-1) === QUOTE) yield Buffer.concat([rest, Buffer.of(NEWLINE)]);
}

function unusable(reason: string): Decoded {
  return { kind: 'unusable', reason };
}

/** Lines after the last checksum are an append that a crash or a full disk cut short: the entries before them stand. */
function decodeEntries(lines: Iterable<Buffer>, hash: Hash): Decoded {
  const states = new Map<string, DiscoveryState>();
  let last: Summary | undefined;
  let pending: unknown[] = [];
  for (const line of lines) {
    if (line[0] !== QUOTE) {
      const value = parseJson(line.toString());
      if (!isObject(value)) return unusable('it is damaged: a line is not a JSON object');
      pending.push(value);
      hash.update(line);
      continue;
    }
    if (!line.equals(checksumLine(hash))) return unusable('it is damaged: a checksum does not match');
    hash.update(line);
    last = pending.pop() as Summary;
    const problem = discoveryProblem({ ...last, states: pending });
    if (problem) return unusable(`it is damaged: ${problem}`);
    for (const id of last.removed) states.delete(id);
    for (const state of pending as DiscoveryState[]) states.set(state.id, state);
    pending = [];
  }
  if (!last) return unusable('it is cut off');
  const { saved_at: savedAt, ...rest } = last;
  const fleet = { ...rest, full: true, removed: [], states: [...states.values()] };
  return { kind: 'fleet', fleet, savedAt: new Date(savedAt) };
}

export function decode(bytes: Buffer, url: string): Decoded {
  const lines = wholeLines(bytes);
  const first = lines.next().value ?? bytes;
  const header = parseJson(first.toString().trim());
  if (!isObject(header) || header.format !== FORMAT || typeof header.version !== 'number') {
    return unusable('it does not start as a file of "kabang http-sd" does');
  }
  if (header.version > VERSION) return { kind: 'newer', version: header.version };
  if (header.url !== url) return unusable(`it was saved for another API, ${JSON.stringify(header.url)}`);
  return decodeEntries(lines, createHash('sha256').update(first));
}
