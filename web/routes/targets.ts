// How many targets a view of HTTP SD has, and its first ones, without rendering all of it for each visit.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Application, Catalog } from '../../fleet/catalog.js';
import type { TargetPreview } from '../../core/model/pages.js';
import type { SdQuery } from '../../http-sd/query.js';
import { groupsByApplication } from '../../http-sd/targets.js';

const APPLICATIONS_PER_TURN = 200;

/** By query. An application that has not changed is the same object in the next catalog, and keeps its count. */
const counts = new LRUCache<string, WeakMap<Application, number>>({ max: 20, memoMethod: () => new WeakMap() });

export async function previewTargets(catalog: Catalog, query: SdQuery, limit: number): Promise<TargetPreview> {
  const groupsOf = groupsByApplication(query);
  const known = counts.memo(query.key);
  const preview: TargetPreview = { total: 0, targets: [] };
  let rendered = 0;
  for (const application of catalog.applications) {
    const room = limit - preview.targets.length;
    let count = known.get(application);
    if (count === undefined || (count > 0 && room > 0)) {
      const listed = groupsOf(application).flatMap(({ targets, labels }) =>
        targets.map((target) => ({ target, labels })),
      );
      preview.targets.push(...listed.slice(0, room));
      known.set(application, (count = listed.length));
      // Prometheus must not wait for a page.
      if (++rendered % APPLICATIONS_PER_TURN === 0) await nextTurn();
    }
    preview.total += count;
  }
  return preview;
}
