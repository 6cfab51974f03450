// What /inventory would answer, without rendering it: its refusal, or a page of its hosts.
import { isListed } from '../../awx-inventory/inventory.js';
import type { InventoryOptions } from '../../awx-inventory/options.js';
import { refuseDoubtfulInventory } from '../../awx-inventory/render.js';
import type { Catalog } from '../../fleet/catalog.js';
import { findHost, hostKeysOf } from '../../fleet/hosts.js';
import { isPause, type Steps } from '../../fleet/steps.js';
import type { InventoryPreview, Slice } from '../../core/model/pages.js';
import { describeHost } from '../../inspect/lists.js';
import { refusalBy } from './refusal.js';

export function* previewingInventory(
  catalog: Catalog,
  options: InventoryOptions,
  slice: Slice,
): Steps<InventoryPreview> {
  const preview: InventoryPreview = { refusal: null, total: 0, hosts: [] };
  for (const [at, key] of (yield* hostKeysOf.steps(catalog)).entries()) {
    if (isPause(at)) yield;
    const host = findHost(catalog, key, options.filter);
    if (!host || !isListed(host, options)) continue;
    if (preview.total++ >= slice.offset && preview.hosts.length < slice.limit) preview.hosts.push(describeHost(host));
  }
  const refusal = refusalBy(() => refuseDoubtfulInventory(catalog, options, preview.total === 0));
  return refusal ? { refusal, total: 0, hosts: [] } : preview;
}
