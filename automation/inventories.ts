// Writes the inventory of each run. Rendering a large fleet takes seconds, so runs that follow each other copy it.
import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';
import pLimit from 'p-limit';
import { Inventory } from '../awx-inventory/inventory.js';
import { namesOf, type InventoryOptions } from '../awx-inventory/options.js';
import { inventoryPieces } from '../awx-inventory/render.js';
import type { Catalog } from '../fleet/catalog.js';
import { inTurns, type Steps } from '../fleet/steps.js';
import { CONTROL_NODE } from './plan.js';

/** A large inventory is never in memory, only about this much of it. */
const PIECE = 65_536;

function* rendering(catalog: Catalog, options: InventoryOptions, to: number): Steps<void> {
  let waiting = '';
  for (const text of inventoryPieces(new Inventory(catalog, options), CONTROL_NODE)) {
    waiting += text;
    if (waiting.length < PIECE) continue;
    yield writeFileSync(to, waiting);
    waiting = '';
  }
  writeFileSync(to, waiting);
}

function* copying(from: number, to: number): Steps<void> {
  const buffer = Buffer.alloc(PIECE);
  for (let at = 0, length; (length = readSync(from, buffer, 0, PIECE, at)) > 0; at += length) {
    yield writeFileSync(to, buffer.subarray(0, length));
  }
}

export class Inventories {
  private readonly inTurn = pLimit(1);
  /** The last one with each set of options. An open file can be read after its run has deleted it, and no crash leaves it. */
  private readonly last = new Map<string, { catalog: Catalog; file: number }>();

  /** Makes a new file at `path`, which is the caller's to delete. */
  write(path: string, catalog: Catalog, options: InventoryOptions, signal: AbortSignal): Promise<void> {
    const key = JSON.stringify({ ...options, groupBy: namesOf(options.groupBy) });
    return this.inTurn(async () => {
      const last = this.last.get(key);
      const file = openSync(path, 'wx+', 0o600);
      try {
        await inTurns(last?.catalog === catalog ? copying(last.file, file) : rendering(catalog, options, file), signal);
      } catch (error) {
        closeSync(file);
        throw error;
      }
      this.last.set(key, { catalog, file });
      if (last) closeSync(last.file);
    });
  }

  /** Frees their room on the disk. No write may be under way. */
  forget(): void {
    for (const { file } of this.last.values()) closeSync(file);
    this.last.clear();
  }
}
