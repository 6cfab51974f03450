// Answers that are rendered once for each revision, query and confinement, so that a poll costs a buffer write.
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';
import type { Only } from '../model/access.js';
import { compareText } from '../model/values.js';

/** Several times the largest SD answer at 100,000 hosts, which is about 45 MB with a group for each host. */
export const DEFAULT_CACHE_BYTES = 256 * 2 ** 20;
/** What an entry costs beyond its key and bytes, so that many tiny answers are bounded too. */
const ENTRY_BYTES = 1024;

/** The options of a route with prepared answers. They are compressed once, here, and not for each request. */
export const PREPARED_ROUTE = { config: { scope: 'discovery' }, compress: false } as const;

/** All that an answer depends on, beside the request's route and query. */
export interface Basis {
  revision: string;
  only: Only | undefined;
}

interface Entry {
  readonly plain: Buffer;
  readonly packed?: Promise<Buffer>;
  readonly packedBytes?: number;
}

function wantsGzip(header: string | undefined): boolean {
  if (!header) return false;
  return header.split(',').some((item) => /^\s*gzip\s*(?:;\s*q=(?:1(?:\.0*)?|0\.\d*[1-9]\d*)\s*)?$/i.test(item));
}

function keyOf(request: FastifyRequest, only: Only | undefined): string {
  const mark = request.url.indexOf('?');
  if (mark < 0 && !only) return request.url;
  const [path, query] = mark < 0 ? [request.url, ''] : [request.url.slice(0, mark), request.url.slice(mark + 1)];
  // The sort is stable: the values of a repeated parameter keep their order, which may matter.
  const parameters = query.split('&').sort((a, b) => compareText(a.split('=')[0] ?? '', b.split('=')[0] ?? ''));
  return JSON.stringify([path, parameters, only?.project, only?.environment]);
}

type Render = () => Buffer | string | Promise<Buffer>;

export class PreparedAnswers {
  readonly #entries: LRUCache<string, Entry>;
  /** Requests that arrive while an answer is being rendered wait for the same one. */
  readonly #rendering = new Map<string, Promise<Entry>>();
  #revision: string | undefined;

  /** An answer larger than `maxBytes` is still served, but rendered each time. */
  constructor(readonly maxBytes = DEFAULT_CACHE_BYTES) {
    this.#entries = new LRUCache({
      maxSize: maxBytes,
      sizeCalculation: ({ plain, packedBytes = 0 }, key) => ENTRY_BYTES + key.length + plain.length + packedBytes,
    });
  }

  /** Sends what `render` gives, calling it only if this answer is not kept. If it throws, nothing is kept. */
  async send(
    reply: FastifyReply,
    { revision, only }: Basis,
    render: Render,
    type = 'application/json',
  ): Promise<FastifyReply> {
    if (revision !== this.#revision) this.#entries.clear();
    this.#revision = revision;
    // With the revision, an answer that is finished after the next one has come is never taken for that one.
    const key = `${revision} ${keyOf(reply.request, only)}`;
    const entry = this.#entries.get(key) ?? (await this.#render(key, render));
    const packed = wantsGzip(reply.request.headers['accept-encoding']) ? await this.#pack(key, entry) : undefined;
    if (packed) reply.header('content-encoding', 'gzip');
    // No validator is given, so no client asks for a 304, which Prometheus takes for a failure.
    reply.headers({ 'content-type': type, 'cache-control': 'no-store', vary: 'accept-encoding' });
    return reply.send(packed ?? entry.plain);
  }

  #render(key: string, render: Render): Promise<Entry> {
    const rendering = this.#rendering.get(key) ?? this.#keep(key, render).finally(() => this.#rendering.delete(key));
    this.#rendering.set(key, rendering);
    return rendering;
  }

  async #keep(key: string, render: Render): Promise<Entry> {
    const body = await render();
    const entry = { plain: typeof body === 'string' ? Buffer.from(body) : body };
    this.#entries.set(key, entry);
    return entry;
  }

  /** Requests that arrive while the thread pool compresses wait for the same result. */
  async #pack(key: string, entry: Entry): Promise<Buffer> {
    if (entry.packed) return entry.packed;
    const packing = { ...entry, packed: promisify(gzip)(entry.plain) };
    this.#entries.set(key, packing);
    const packed = await packing.packed;
    if (this.#entries.peek(key) === packing) this.#entries.set(key, { ...packing, packedBytes: packed.length });
    return packed;
  }
}
