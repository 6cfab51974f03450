// How many targets a view of HTTP SD has, and a page of them, without rendering all of it for each visit.
import { LRUCache } from 'lru-cache';
import type { Application, Catalog } from '../../fleet/catalog.js';
import type { Steps } from '../../fleet/steps.js';
import type { Slice, TargetPreview } from '../../core/model/pages.js';
import { refuseIfNoHostsYet } from '../../http-sd/no-hosts.js';
import type { SdQuery } from '../../http-sd/query.js';
import { groupsByApplication } from '../../http-sd/targets.js';
import { refusalBy } from './refusal.js';

/** By query. An application that has not changed is the same object in the next catalog, and keeps its count. */
const counts = new LRUCache<string, WeakMap<Application, number>>({ max: 20, memoMethod: () => new WeakMap() });

export function* previewingTargets(catalog: Catalog, query: SdQuery, { offset, limit }: Slice): Steps<TargetPreview> {
  // A confined catalog has only the findings that its reader may see.
  const refusal = refusalBy(() => refuseIfNoHostsYet(catalog, false));
  const preview: TargetPreview = { refusal, total: 0, targets: [] };
  if (refusal) return preview;
  const groupsOf = groupsByApplication(query);
  const known = counts.memo(query.key);
  for (const application of catalog.applications) {
    const [skipped, room] = [Math.max(0, offset - preview.total), limit - preview.targets.length];
    let count = known.get(application);
    if (count === undefined || (count > skipped && room > 0)) {
      const listed = (yield* groupsOf(application)).flatMap(({ targets, labels }) =>
        targets.map((target) => ({ target, labels })),
      );
      preview.targets.push(...listed.slice(skipped, skipped + room));
      known.set(application, (count = listed.length));
      yield;
    }
    preview.total += count;
  }
  return preview;
}
