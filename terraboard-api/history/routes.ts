// A state's id holds slashes, which many proxies refuse or decode inside a path, so it is a query parameter.
import type { ZodType } from 'zod';
import type { App } from '../../core/server/app.js';
import type { NativeAnswers } from './answers.js';
import type { Lane, Lanes } from './lanes.js';
import { QUERIES } from './queries.js';
import * as schemas from './schemas.js';

interface Route {
  url: string;
  lane: Lane;
  summary: string;
  answer?: ZodType;
  opensPlan?: boolean;
}

const ROUTES: Record<keyof NativeAnswers, Route> = {
  states: {
    url: '/api/states',
    lane: 'lists',
    summary: 'States, each with its status, lock and recent activity',
    answer: schemas.stateList,
  },
  state: { url: '/api/state', lane: 'lists', summary: 'One state', answer: schemas.stateSummary },
  versions: {
    url: '/api/state/versions',
    lane: 'lists',
    summary: "A state's versions, newest first",
    answer: schemas.versionList,
  },
  timeline: {
    url: '/api/state/timeline',
    lane: 'lists',
    summary: "A state's applies, rollbacks, changes of lineage and deletions, newest first",
    answer: schemas.timeline,
  },
  contents: {
    url: '/api/state/contents',
    lane: 'contents',
    summary: 'The modules, resource types and outputs of one version',
    answer: schemas.versionContents,
  },
  resources: {
    url: '/api/state/resources',
    lane: 'contents',
    summary: 'The resources of one version',
    answer: schemas.versionResources,
  },
  diff: {
    url: '/api/state/diff',
    lane: 'contents',
    summary: 'What changed from one version to another, attribute by attribute',
    answer: schemas.diff,
  },
  changes: { url: '/api/ui/changes', lane: 'contents', summary: 'The newest entries of all timelines' },
  attributes: { url: '/api/ui/search', lane: 'search', summary: 'Attributes, each with the part of it that matched' },
  planList: { url: '/api/ui/plans', lane: 'lists', summary: 'Plans with their verdicts and counts, newest first' },
  plan: { url: '/api/ui/plan', lane: 'contents', summary: 'What a plan would change', opensPlan: true },
  planJson: {
    url: '/api/ui/plan/json',
    lane: 'contents',
    summary: 'A plan as Terraform printed it, redacted',
    opensPlan: true,
  },
};

export function nativeRoutes(app: App, lanes: Lanes<NativeAnswers>): void {
  for (const name of Object.keys(ROUTES) as (keyof NativeAnswers)[]) {
    const { url, lane, summary, answer, opensPlan } = ROUTES[name];
    const schema = { tags: ['States'], summary, querystring: QUERIES[name], response: answer && { 200: answer } };
    app.get(url, { config: { scope: 'read' }, schema }, ({ query }, reply) =>
      lanes.answer(reply, { lane, opensPlan }, (answers, abandoned) => answers[name](query as never, abandoned)),
    );
  }
}
