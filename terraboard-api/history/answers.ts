// The native routes' answers, made in a worker thread. They are text, which crosses threads at the cost of a copy.
import type { Timeline, VersionList } from '../../core/model/history.js';
import { spool, type Spooled } from '../long-text.js';
import { listPlans, planDetail, planJson } from '../plans/views.js';
import { stringifyExact } from '../state/json.js';
import type { Db } from '../store/tables.js';
import { findAttributes } from './attributes.js';
import { versionContents, versionResources } from './contents.js';
import { diffVersions } from './diff.js';
import { pageOf } from './filters.js';
import type { Queries } from './queries.js';
import { recentChanges } from './recent.js';
import type { Abandoned } from './search.js';
import { chooseVersion, findState, listStates, summarise } from './states.js';
import { markedVersions, startOfApply, timelineOf } from './timeline.js';

export type NativeAnswers = {
  [Name in keyof Queries]: (query: Queries[Name], abandoned: Abandoned) => Promise<Spooled>;
};

export function nativeAnswers(db: Db): NativeAnswers {
  return {
    states: async (query) => JSON.stringify(await listStates(db, query)),
    state: async ({ id }) => JSON.stringify(await summarise(db, await findState(db, id))),
    async versions(query) {
      const versions = (await markedVersions(db, await findState(db, query.id))).reverse();
      return JSON.stringify({ total: versions.length, versions: pageOf(versions, query) } satisfies VersionList);
    },
    async timeline(query) {
      const entries = (await timelineOf(db, await findState(db, query.id))).reverse();
      return JSON.stringify({ total: entries.length, entries: pageOf(entries, query) } satisfies Timeline);
    },
    async contents({ id, version }) {
      return spool(stringifyExact(await versionContents(db, chooseVersion(await findState(db, id), version))));
    },
    resources: async (query) =>
      spool(versionResources(db, chooseVersion(await findState(db, query.id), query.version), query)),
    async diff(query) {
      const state = await findState(db, query.id);
      const to = chooseVersion(state, query.to);
      const before = state.versions[state.versions.indexOf(to) - 1]?.id;
      const start = query.from ?? (query.span === 'apply' ? await startOfApply(db, state, to.id) : before);
      const from = start === undefined ? undefined : chooseVersion(state, start);
      return spool(diffVersions(db, from, to, query));
    },
    changes: async (query) => JSON.stringify(await recentChanges(db, query.limit)),
    attributes: async (query, abandoned) => spool(stringifyExact(await findAttributes(db, query, abandoned))),
    planList: async (query) => spool(JSON.stringify(await listPlans(db, query))),
    plan: async (query) => spool(stringifyExact(await planDetail(db, query))),
    planJson: ({ id }) => spool(planJson(db, id)),
  };
}
