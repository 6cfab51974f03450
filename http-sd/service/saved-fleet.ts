import { readFile, writeFile, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { removeStates } from '../../fleet/hidden.js';
import { messageOf } from '../../core/model/errors.js';
import type { Discovery } from '../../core/model/resources.js';
import { replaceFile } from './replace-file.js';
import { decode, encodeLine, Encoder, type Decoded, type Summary } from './saved-format.js';

/** The file is written anew once its changes outgrow the fleet itself by this much. */
const SLACK_BYTES = 2 ** 20;

interface OpenFile {
  handle: FileHandle;
  encoder: Encoder;
  /** The size of its first entry. */
  fleetBytes: number;
}

/** The last good data of one API, on disk. A change costs an append; the whole fleet is written only now and then. */
export class SavedFleet {
  readonly file: string;
  readonly #url: string;
  /** Every state as its line, so that the file can be written anew after a failure without asking the API. */
  readonly #lines = new Map<string, Buffer>();
  /** The ids of states that have changed or gone since the last write began. */
  readonly #changed = new Set<string>();
  #summary: Summary | undefined;
  #written: Summary | undefined;
  #whole = true;
  #open: OpenFile | undefined;

  constructor(folder: string, url: string) {
    this.file = join(folder, 'http-sd.jsonl');
    this.#url = url;
  }

  /** Undefined if nothing was saved. Throws for a file that must not be replaced. */
  async load(): Promise<Exclude<Decoded, { kind: 'newer' }> | undefined> {
    const bytes = await readFile(this.file).catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT') return undefined;
      throw new Error(`Cannot read ${this.file}: ${messageOf(error)}. Fix that, or give another --data-dir`);
    });
    const decoded = bytes && decode(bytes, this.#url);
    if (decoded?.kind !== 'newer') return decoded;
    throw new Error(
      `${this.file} has format ${decoded.version}, from a newer Kabang, and was left untouched. ` +
        'Upgrade Kabang, or give another --data-dir',
    );
  }

  /** Takes each answer of the API, starting with a full one. `write` puts them on disk. */
  record({ states, revision, full, removed, findings, incomplete, adopt_machines, verdicts }: Discovery): void {
    if (!full && revision === this.#summary?.revision) return;
    if (full) this.#lines.clear();
    this.#whole ||= full;
    // A confined token is told of some removals by a digest. The file gets the ids themselves.
    const before = removed.length > 0 ? [...this.#lines.keys()] : [];
    removeStates(this.#lines, removed);
    const gone = before.filter((id) => !this.#lines.has(id));
    for (const state of states) this.#lines.set(state.id, encodeLine(state));
    for (const id of [...gone, ...states.map((state) => state.id)]) this.#changed.add(id);
    const saved_at = new Date().toISOString();
    this.#summary = { revision, full, removed, findings, incomplete, adopt_machines, verdicts, saved_at };
  }

  /** Brings the file up to date, if it is not. Calls must not overlap. After a failure the file holds older data. */
  async write(): Promise<void> {
    const summary = this.#summary;
    if (!summary) return;
    const changed = [...this.#changed];
    const open = this.#whole ? undefined : this.#open;
    const lines = open ? changed.flatMap((id) => this.#lines.get(id) ?? []) : [...this.#lines.values()];
    const removed = changed.filter((id) => !this.#lines.has(id));
    this.#changed.clear();
    this.#whole = false;
    try {
      if (!open) await this.#replace(lines, summary);
      else if (summary !== this.#written) await append(open, lines, { ...summary, full: false, removed });
      this.#written = summary;
      if (open && (await isSpent(open))) {
        this.#whole = true;
        await this.write();
      }
    } catch (error) {
      // An append may have left part of an entry, after which nothing may follow.
      this.#whole = true;
      throw error;
    }
  }

  async close(): Promise<void> {
    const open = this.#open;
    this.#open = undefined;
    await open?.handle.close();
  }

  async #replace(lines: Buffer[], summary: Summary): Promise<void> {
    await this.close();
    const encoder = new Encoder();
    const handle = await replaceFile(this.file, encoder.start(this.#url, lines, summary), 0o600);
    this.#open = { handle, encoder, fleetBytes: encoder.bytes };
  }
}

/** Through the handle, not the name, so that a change never lands in a file that another process has put there. */
async function append({ handle, encoder }: OpenFile, lines: Buffer[], summary: Summary): Promise<void> {
  await writeFile(handle, encoder.entry(lines, summary));
  await handle.datasync();
}

/** Whether a file has grown too long, or somebody has deleted, replaced or cut it. */
async function isSpent({ handle, encoder, fleetBytes }: OpenFile): Promise<boolean> {
  const { nlink, size } = await handle.stat();
  return nlink === 0 || size !== encoder.bytes || size > 2 * fleetBytes + SLACK_BYTES;
}
