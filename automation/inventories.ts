// Writes the inventory of each run. Rendering a large fleet takes seconds, so runs that follow each other copy it.
import { writeFileSync } from 'node:fs';
import { open, writeFile, type FileHandle } from 'node:fs/promises';
import pLimit from 'p-limit';
import { CONTROL_NODE } from '../fleet/group-names.js';
import { Inventory } from '../awx-inventory/inventory.js';
import { namesOf, type InventoryOptions } from '../awx-inventory/options.js';
import { inventoryPieces, layoutOf } from '../awx-inventory/render.js';
import type { Catalog } from '../fleet/catalog.js';
import { inTurns, type Steps } from '../fleet/steps.js';

/** A large inventory is never in memory, only about this much of it. */
const PIECE = 65_536;

function* rendering(catalog: Catalog, options: InventoryOptions, to: number): Steps<void> {
  const inventory = new Inventory(catalog, options);
  yield* layoutOf.steps(inventory);
  let waiting = '';
  for (const text of inventoryPieces(inventory, CONTROL_NODE)) {
    waiting += text;
    if (waiting.length < PIECE) continue;
    yield writeFileSync(to, waiting);
    waiting = '';
  }
  writeFileSync(to, waiting);
}

export class Inventories {
  private readonly inTurn = pLimit(1);
  /** The last one with each set of options. An open file can be read after its run has deleted it, and no crash leaves it. */
  private readonly last = new Map<string, { catalog: Catalog; file: FileHandle }>();

  /** Makes a new file at `path`, which is the caller's to delete. */
  write(path: string, catalog: Catalog, options: InventoryOptions, signal: AbortSignal): Promise<void> {
    const key = JSON.stringify({ ...options, groupBy: namesOf(options.groupBy) });
    return this.inTurn(async () => {
      const last = this.last.get(key);
      const file = await open(path, 'wx+', 0o600);
      try {
        if (last?.catalog !== catalog) await inTurns(rendering(catalog, options, file.fd), signal);
        else await writeFile(file, last.file.createReadStream({ start: 0, autoClose: false }), { signal });
      } catch (error) {
        await file.close();
        throw error;
      }
      this.last.set(key, { catalog, file });
      await last?.file.close();
    });
  }

  /** Frees their room on the disk. No write may be under way. */
  async forget(): Promise<void> {
    const kept = [...this.last.values()];
    this.last.clear();
    await Promise.all(kept.map(({ file }) => file.close()));
  }
}
