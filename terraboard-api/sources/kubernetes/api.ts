// The little of the Kubernetes API that reading states takes: lists and watches of Secrets and Leases.
import { createInterface } from 'node:readline';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Tls } from '../../../core/net/transport.js';
import { Refusal } from '../failures.js';
import { allPages } from '../pages.js';
import { jsonOf, parseJson, send, urlOf } from '../rest.js';
import { SourceError, type SourceContext } from '../source.js';
import { transportFor, type Answer, type SourceTransport } from '../transport.js';
import type { KubernetesSettings } from './descriptor.js';

export interface Access {
  readonly server: string;
  readonly headers: Record<string, string>;
  readonly proxy?: string;
  /** Without it, that of the source's own settings. */
  readonly tls?: Tls;
}

/** The Secrets or Leases of a namespace that have these labels. */
export interface Selection {
  readonly resource: 'secrets' | 'leases';
  readonly namespace: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly name?: string;
}

const texts = z.record(z.string(), z.string()).default({});
const metadataSchema = z.object({
  name: z.string(),
  uid: z.string(),
  resourceVersion: z.string(),
  labels: texts,
  annotations: texts,
});
const itemSchema = z.object({
  metadata: metadataSchema,
  data: texts,
  spec: z.object({ holderIdentity: z.string().nullish() }).optional(),
});
const listSchema = z.object({
  metadata: z.object({ resourceVersion: z.string(), continue: z.string().optional() }),
  items: z.array(itemSchema).nullable(),
});
const eventSchema = z.union([
  z.object({ type: z.enum(['ADDED', 'MODIFIED', 'DELETED']), object: itemSchema }),
  z.object({ type: z.literal('BOOKMARK'), object: z.object({ metadata: z.object({ resourceVersion: z.string() }) }) }),
]);

export type Item = z.output<typeof itemSchema>;
export type WatchEvent = z.output<typeof eventSchema>;

type Query = Record<string, string | undefined>;

const GROUPS = { secrets: '/api/v1', leases: '/apis/coordination.k8s.io/v1' };
const ACCEPT = {
  whole: 'application/json',
  metadata: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1',
  events: 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1',
};
const PAGE_SIZE = '500';
/** Tokens are rotated, but a plugin must not run for every request. */
export const SIGN_IN_MS = 60_000;
export const WATCH_SECONDS = 240;

function requestFor({ resource, namespace, labels, name }: Selection, more: Query): [path: string, query: Query] {
  const labelSelector = Object.entries(labels).map((pair) => pair.join('='));
  return [
    `${GROUPS[resource]}/namespaces/${namespace}/${resource}`,
    { labelSelector: labelSelector.join(), fieldSelector: name && `metadata.name=${name}`, ...more },
  ];
}

export class ClusterApi {
  #signedIn: { access: Promise<Access>; until: number } | undefined;
  #wasRefused = false;
  #connection: { tls?: Tls; proxy?: string; transport: SourceTransport };

  constructor(
    private readonly settings: KubernetesSettings,
    private readonly context: SourceContext,
    private readonly signIn: (anew: boolean) => Promise<Access>,
  ) {
    this.#connection = { transport: transportFor(settings, context) };
  }

  async #connect(): Promise<Access & { transport: SourceTransport }> {
    if (!this.#signedIn || performance.now() > this.#signedIn.until) {
      this.#signedIn = { access: this.signIn(this.#wasRefused), until: performance.now() + SIGN_IN_MS };
      this.#wasRefused = false;
      this.#signedIn.access.catch(() => (this.#signedIn = undefined));
    }
    const access = await this.#signedIn.access;
    const { tls, proxy } = access;
    if (!isDeepStrictEqual([tls, proxy], [this.#connection.tls, this.#connection.proxy])) {
      void this.close();
      const settings = { ...this.settings, proxy: this.settings.proxy ?? proxy };
      this.#connection = { tls, proxy, transport: transportFor(settings, this.context, tls) };
    }
    return { ...access, transport: this.#connection.transport };
  }

  async #get(path: string, query: Query, accept: string, signal: AbortSignal): Promise<Answer> {
    const { server, headers, transport } = await this.#connect();
    const answer = await send(transport, urlOf(server, path, query), { headers: { ...headers, accept }, signal });
    if (answer.status === 401) [this.#signedIn, this.#wasRefused] = [undefined, true];
    if (answer.status === 410) throw new SourceError('the list expired before its last page', {});
    return answer;
  }

  /** All the pages are one snapshot. */
  list(selection: Selection, part: 'whole' | 'metadata', signal: AbortSignal): Promise<Item[]> {
    return allPages(async (cursor) => {
      const request = requestFor(selection, { limit: PAGE_SIZE, continue: cursor });
      const { items, metadata } = jsonOf(await this.#get(...request, ACCEPT[part], signal), listSchema);
      return { items: items ?? [], next: metadata.continue };
    });
  }

  /** A namespace that does not exist lists as empty. Being refused this proves nothing: it takes a right of its own. */
  async isMissing(namespace: string, signal: AbortSignal): Promise<boolean> {
    return (await this.#get(`/api/v1/namespaces/${namespace}`, {}, ACCEPT.whole, signal)).status === 404;
  }

  /** The point from which a watch tells of all later changes. */
  async currentVersion(selection: Selection, signal: AbortSignal): Promise<string> {
    const answer = await this.#get(...requestFor(selection, { limit: '1' }), ACCEPT.metadata, signal);
    return jsonOf(answer, listSchema).metadata.resourceVersion;
  }

  /** It ends after `WATCH_SECONDS`. The event that says that the version is too old fails it, like any strange one. */
  async *watch(selection: Selection, resourceVersion: string, signal: AbortSignal): AsyncGenerator<WatchEvent> {
    const { server, headers, transport } = await this.#connect();
    const query = { watch: '1', resourceVersion, allowWatchBookmarks: 'true', timeoutSeconds: String(WATCH_SECONDS) };
    const { origin, pathname, search } = urlOf(server, ...requestFor(selection, query));
    const request = { origin, path: pathname + search, headers: { ...headers, accept: ACCEPT.events }, signal };
    const { status, body } = await transport.open(request);
    try {
      if (status !== 200) throw new Refusal(status, {});
      for await (const line of createInterface({ input: body })) yield parseJson(Buffer.from(line), eventSchema);
    } finally {
      // Ending a body early raises an error on it, which unheard would end the process.
      body.on('error', () => {}).destroy();
    }
  }

  close(): Promise<void> {
    return this.#connection.transport.close();
  }
}
