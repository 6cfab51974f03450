// The routes of Terraboard 2.4 that read. docs/terraboard.md lists where they differ from it.
import { z } from 'zod';
import { ANSWERS, type Answer } from '../../core/model/terraboard.js';
import type { App } from '../../core/server/app.js';
import type { Lane, Lanes } from '../history/lanes.js';
import type { Published } from '../sync/published.js';
import type { TerraboardAnswers } from './answers.js';
import { listLocks } from './locks.js';
import type { Backends } from './paths.js';
import { QUERIES } from './queries.js';

const ROUTES: Record<keyof TerraboardAnswers, [url: string, lane: Lane, summary: string]> = {
  lineages: ['/api/lineages', 'lists', 'Every lineage, the last to be seen first'],
  stats: ['/api/lineages/stats', 'lists', 'The current version of every state, the last modified first'],
  terraformCounts: ['/api/lineages/tfversion/count', 'lists', 'How many states each Terraform version wrote'],
  snapshot: ['/api/lineages/:lineage', 'contents', 'One version of a lineage, whole'],
  activity: ['/api/lineages/:lineage/activity', 'lists', 'The versions of a lineage, oldest first'],
  compare: ['/api/lineages/:lineage/compare', 'contents', 'Two versions of a lineage, compared as text'],
  search: ['/api/search/attribute', 'search', 'Search attributes'],
  types: ['/api/resource/types', 'contents', 'The resource types of all history'],
  typeCounts: ['/api/resource/types/count', 'contents', 'How many current instances each resource type has'],
  names: ['/api/resource/names', 'contents', 'The resource names of all history'],
  keys: ['/api/attribute/keys', 'contents', 'The attribute keys of all history'],
  terraformVersions: ['/api/tf_versions', 'lists', 'The Terraform versions of all history'],
  plans: ['/api/plans', 'contents', 'One plan, or a page of whole plans'],
  planSummaries: ['/api/plans/summary', 'lists', 'Plans without their contents, newest first'],
};

const config = { scope: 'read' } as const;
export const TAGS = ['Terraboard'];

export interface TerraboardParts {
  lanes: Lanes<TerraboardAnswers>;
  published: Published;
  backends: Backends;
  /** Of the package. */
  version: string;
  logoutUrl?: string;
}

export function terraboardRoutes(
  app: App,
  { lanes, published, backends, version, logoutUrl = '' }: TerraboardParts,
): void {
  for (const name of Object.keys(ROUTES) as (keyof TerraboardAnswers)[]) {
    const [url, lane, summary] = ROUTES[name];
    const params = url.includes(':lineage') && { params: z.object({ lineage: z.string() }) };
    const schema = { tags: TAGS, summary, querystring: QUERIES[name], ...params, response: { 200: ANSWERS[name] } };
    app.get(url, { config, schema }, (request, reply) => {
      const { lineage = '' } = request.params as { lineage?: string };
      return lanes.answer(reply, { lane, opensPlan: name === 'plans' }, (answers, abandoned) =>
        answers[name](request.query as never, { lineage, abandoned }),
      );
    });
  }

  function options(name: keyof typeof ANSWERS, summary: string): { config: typeof config; schema: object } {
    return { config, schema: { tags: TAGS, summary, response: { 200: ANSWERS[name] } } };
  }

  app.get('/api/locks', options('locks', 'The locks that are held, by path'), () => listLocks(published, backends));
  app.get('/api/version', options('version', "Kabang's version"), (): Answer<'version'> => {
    return { copyright: 'Kabang, with the API of Terraboard 2.4.0', version };
  });
  app.get('/api/user', options('user', 'Whom a trusted proxy has signed in'), ({ caller }): Answer<'user'> => {
    const { user = '', email } = caller.identity ?? {};
    return { name: email === undefined ? '' : user, avatar_url: '', logout_url: logoutUrl };
  });
}
