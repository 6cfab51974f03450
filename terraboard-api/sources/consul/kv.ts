// The little of Consul's key-value API that reading states takes.
import { z } from 'zod';
import { unexpectedAnswer } from '../failures.js';
import { bodyOf, jsonOf, parseJson, send, urlOf } from '../rest.js';
import type { Answer, SourceTransport } from '../transport.js';
import type { ConsulSettings } from './descriptor.js';

/** The most that Consul takes in one transaction. */
export const MAX_CHECKS = 64;

const entrySchema = z.object({ ModifyIndex: z.number(), Value: z.string().nullable(), Session: z.string().optional() });
const conflictSchema = z.object({ Errors: z.array(z.object({ OpIndex: z.number() })).min(1) });

export interface Entry {
  readonly index: number;
  readonly value: Buffer;
  readonly session: string | undefined;
}

export interface Keys {
  readonly keys: string[];
  /** Moves with every change under the prefix. */
  readonly index: string;
  /** Consul 1.11 and later tell when the token may not see some keys. */
  readonly filtered: boolean;
}

export class KeyValueStore {
  constructor(
    private readonly settings: ConsulSettings,
    private readonly transport: SourceTransport,
  ) {}

  #send(path: string, query: Record<string, string>, signal: AbortSignal, body?: string): Promise<Answer> {
    const { address, datacenter, token } = this.settings;
    const url = urlOf(address, path, { ...query, dc: datacenter });
    const headers = token ? { 'x-consul-token': token } : undefined;
    return send(this.transport, url, { method: body ? 'PUT' : 'GET', headers, body, signal });
  }

  async #get(key: string, query: Record<string, string>, signal: AbortSignal): Promise<Answer> {
    const answer = await this.#send(`/v1/kv/${key.split('/').map(encodeURIComponent).join('/')}`, query, signal);
    if (answer.status !== 404) bodyOf(answer);
    // Consul's 404 means "no such key". Anybody else's means nothing.
    if (!answer.headers['x-consul-index']) throw unexpectedAnswer();
    return answer;
  }

  /** With `after`, it waits up to a minute for the index to move on from there. */
  async keys(prefix: string, signal: AbortSignal, after?: string): Promise<Keys> {
    const answer = await this.#get(prefix, { keys: '', ...(after && { index: after, wait: '55s' }) }, signal);
    return {
      keys: answer.status === 404 ? [] : jsonOf(answer, z.array(z.string())),
      index: answer.headers['x-consul-index'] ?? '',
      filtered: answer.headers['x-consul-results-filtered-by-acls'] === 'true',
    };
  }

  async entry(key: string, signal: AbortSignal): Promise<Entry | undefined> {
    const answer = await this.#get(key, {}, signal);
    if (answer.status === 404) return undefined;
    const [entry] = jsonOf(answer, z.tuple([entrySchema]));
    return { index: entry.ModifyIndex, value: Buffer.from(entry.Value ?? '', 'base64'), session: entry.Session };
  }

  /**
   * The keys that are no longer at the given index. A transaction of checks is the only way to learn that without
   * downloading the values; it needs only read rights, and writes nothing.
   */
  async changed(known: readonly (readonly [key: string, index: number])[], signal: AbortSignal): Promise<string[]> {
    const checks = known.map(([Key, Index]) => ({ KV: { Verb: 'check-index', Key, Index } }));
    const answer = await this.#send('/v1/txn', {}, signal, JSON.stringify(checks));
    if (answer.status === 409)
      return parseJson(answer.body, conflictSchema).Errors.flatMap(({ OpIndex }) => known[OpIndex]?.[0] ?? []);
    jsonOf(answer, z.object({ Results: z.array(z.unknown()) }));
    return [];
  }
}
