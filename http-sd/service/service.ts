// `kabang http-sd`: the SD routes in a process of their own, which outlives the API.
import { existsSync } from 'node:fs';
import type { Registry } from 'prom-client';
import { retryForever } from '../../core/net/retry.js';
import type { Catalog } from '../../fleet/catalog.js';
import { followCatalog } from '../../fleet/follow.js';
import { httpFeed } from '../../core/client/feed.js';
import type { Api } from '../../core/client/request.js';
import type { Discovery, Feed } from '../../core/model/resources.js';
import type { Log } from '../../core/server/log.js';
import type { SdQuery } from '../query.js';
import { noHostsYet } from '../no-hosts.js';
import { Renderer } from '../renderer.js';
import { apiHealth, fileHealth } from './health.js';
import { writeOutput } from './output-file.js';
import { SavedFleet } from './saved-fleet.js';
import { Writer } from './writer.js';

/** Saved data is replaced whole, never continued: it may have been saved under a token that saw another fleet. */
const SAVED_REVISION = '(saved)';

export interface ServiceParts {
  readonly api: Api;
  readonly dataDir: string;
  readonly output: { readonly file: string; readonly query: SdQuery } | undefined;
  readonly log: Log;
  readonly metrics: Registry;
}

export interface Service {
  /** Throws a 503 until there is a fleet, saved or live. */
  readonly current: () => Catalog;
  /** Finishes the writes that are due. */
  readonly stop: () => Promise<void>;
}

async function loadSaved(saved: SavedFleet, log: Log): Promise<{ seed?: Discovery; savedAt?: Date }> {
  const loaded = await saved.load();
  if (loaded?.kind === 'unusable')
    log.warn(`not serving ${saved.file}, and replacing it once the API answers: ${loaded.reason}`);
  if (loaded?.kind !== 'fleet') return {};
  log.info(`serving what was saved at ${loaded.savedAt.toISOString()} until the API answers`);
  return { seed: { ...loaded.fleet, revision: SAVED_REVISION }, savedAt: loaded.savedAt };
}

function outputWrite(output: NonNullable<ServiceParts['output']>, current: () => Catalog): () => Promise<void> {
  const renderer = new Renderer();
  return () => writeOutput(output.file, renderer.render(current(), output.query));
}

export async function startService({ api, dataDir, output, log, metrics }: ServiceParts): Promise<Service> {
  const saved = new SavedFleet(dataDir, api.url);
  const { seed, savedAt } = await loadSaved(saved, log);
  const health = apiHealth(metrics, log, savedAt);
  const healthOf = fileHealth(metrics, log);
  const current = (): Catalog => follower.current();
  const outputWriter = output && new Writer(outputWrite(output, current), healthOf('output', output.file));
  const writers = [new Writer(() => saved.write(), healthOf('data', saved.file)), outputWriter ?? []].flat();

  const upstream = httpFeed(api);
  let answer: Discovery | undefined;
  const feed: Feed = {
    async next(since, signal) {
      const update = await upstream.next(since === SAVED_REVISION ? undefined : since, signal);
      // A server on a new store must not wipe what is saved here.
      const isBlank =
        update.full && update.states.every(({ resources, machines }) => resources.length + machines.length === 0);
      if (isBlank && update.incomplete.length > 0) throw noHostsYet(update.incomplete, update.findings);
      return (answer = update);
    },
  };
  const follower = followCatalog(feed, {
    seed,
    retry: retryForever(),
    onError: (error) => health.failed(error),
    // An idle poll comes here too, so a write that failed is tried again without a change.
    onAnswer() {
      health.succeeded();
      if (answer) saved.record(answer);
      answer = undefined;
      for (const writer of writers) writer.request();
    },
  });
  // A document that is there may be newer than the saved data.
  if (seed && output && !existsSync(output.file)) outputWriter?.request();

  async function stop(): Promise<void> {
    await follower.stop();
    await Promise.all(writers.map((writer) => writer.settled()));
    await saved.close();
  }

  return { current, stop };
}
