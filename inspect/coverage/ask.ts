// The servers that a command names with --prometheus-url.
import type { Api } from '../../core/client/request.js';
import { messageOf } from '../../core/model/errors.js';
import { connectAs } from '../access.js';
import { TargetIndex, type Look } from './match.js';
import { fetchTargets } from './prometheus.js';

export function connectAll(urls: readonly string[] = []): Api[] {
  const { PROMETHEUS_TOKEN: token, PROMETHEUS_CA_FILE: caFile } = process.env;
  return [...new Set(urls)].map((url) => connectAs('--prometheus-url', { url, token, caFile }));
}

async function lookAt(api: Api): Promise<Look> {
  const asking = { url: api.url, time: new Date().toISOString() };
  try {
    return { ...asking, error: null, targets: new TargetIndex().add(await fetchTargets(api)) };
  } catch (error) {
    return { ...asking, error: messageOf(error) };
  }
}

/** One that fails costs only what it would have said. */
export async function lookAtAll(servers: readonly Api[]): Promise<{ looks: Look[]; error?: Error }> {
  const looks = await Promise.all(servers.map(lookAt));
  const errors = looks.flatMap(({ error }) => error ?? []);
  return { looks, error: errors.length > 0 ? new Error(errors.join('. ')) : undefined };
}
