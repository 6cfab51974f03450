// A view as bytes. Those of unchanged applications are copied from the previous answer to the same query.
import { LRUCache } from 'lru-cache';
import type { Application, Catalog } from '../fleet/catalog.js';
import { confining } from '../fleet/confine.js';
import { atOnce, concatenating, type Steps } from '../fleet/steps.js';
import type { Only } from '../core/model/access.js';
import { DEFAULT_CACHE_BYTES } from '../core/server/prepared.js';
import type { SdQuery } from './query.js';
import { groupsByApplication } from './targets.js';

/** What remembering an application's place costs. */
const SPAN_BYTES = 100;

interface Rendered {
  /** The very buffer that is being served, so that remembering it takes no more memory. */
  readonly bytes: Buffer;
  /** Where each application's groups are in it. Weak, so that a query asked once keeps no old catalog alive. */
  readonly spans: WeakMap<Application, readonly [start: number, end: number]>;
}

const OPEN = Buffer.from('[');
const COMMA = Buffer.from(',');
const CLOSE = Buffer.from(']');

function* rendering(catalog: Catalog, query: SdQuery, previous: Rendered | undefined): Steps<Rendered> {
  const groupsOf = groupsByApplication(query);
  const spans: Rendered['spans'] = new WeakMap();
  const parts: Buffer[] = [OPEN];
  let length = OPEN.length;
  for (const application of catalog.applications) {
    const span = previous?.spans.get(application);
    const part =
      previous && span
        ? previous.bytes.subarray(...span)
        : Buffer.from(JSON.stringify(yield* groupsOf(application)).slice(1, -1));
    if (part.length > 0 && length > OPEN.length) {
      parts.push(COMMA);
      length += COMMA.length;
    }
    if (part.length > 0) parts.push(part);
    spans.set(application, [length, length + part.length]);
    length += part.length;
    if (!span) yield;
  }
  parts.push(CLOSE);
  return { bytes: yield* concatenating(parts), spans };
}

export class Renderer {
  readonly #previous: LRUCache<string, Rendered>;

  constructor(maxBytes = DEFAULT_CACHE_BYTES) {
    this.#previous = new LRUCache({ maxSize: maxBytes });
  }

  /** The same bytes as `JSON.stringify(targetGroups(…))`. */
  render(catalog: Catalog, query: SdQuery, only?: Only): Buffer {
    return atOnce(this.rendering(catalog, query, only));
  }

  *rendering(catalog: Catalog, query: SdQuery, only?: Only): Steps<Buffer> {
    const key = JSON.stringify([query.key, only]);
    const rendered = yield* rendering(yield* confining(catalog, only), query, this.#previous.get(key));
    const size = key.length + rendered.bytes.length + SPAN_BYTES * (catalog.applications.length + 10);
    this.#previous.set(key, rendered, { size });
    return rendered.bytes;
  }
}
