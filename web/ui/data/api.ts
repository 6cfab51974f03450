import { createClient, type RequestOptions } from '../../../core/client/client.js';
import { keepingDigits } from '../../../core/client/exact-numbers.js';
import { createApi, type Query } from '../../../core/client/request.js';
import type { AttributeHits } from '../../../core/model/attribute-search.js';
import type { PageCoverage } from '../../../core/model/coverage.js';
import type { RecentChanges } from '../../../core/model/history.js';
import type {
  ApplicationDetail,
  ApplicationListing,
  FleetSummary,
  GroupDetail,
  GroupListing,
  InventoryPreview,
  JumpMatches,
  Leads,
  Pulse,
  TargetPreview,
  ValueList,
} from '../../../core/model/pages.js';
import type { PlanDetail, PlanList } from '../../../core/model/plans.js';
import type { NamedCount } from '../../../core/model/terraboard.js';

/** The path prefix, or `""`. The bundle is at `<prefix>/assets/<name>.js`. */
export const BASE_PATH = new URL(import.meta.url).pathname.replace(/\/assets\/[^/]*$/, '');

/** Where this browser reaches the server. */
export const SERVER_URL = location.origin + BASE_PATH;

export const client = createClient({ url: SERVER_URL });

/** The routes that the client has no method for. */
interface Answers {
  '/api/ui/pulse': Pulse;
  '/api/ui/summary': FleetSummary;
  '/api/ui/values': ValueList;
  '/api/ui/targets': TargetPreview;
  '/api/ui/application': ApplicationDetail;
  '/api/ui/coverage': PageCoverage;
  '/api/ui/health': PageCoverage;
  '/api/ui/applications': ApplicationListing;
  '/api/ui/inventory': InventoryPreview;
  '/api/ui/absence': Leads;
  '/api/ui/groups': GroupListing;
  '/api/ui/group': GroupDetail;
  '/api/ui/jump': JumpMatches;
  '/api/ui/changes': RecentChanges;
  '/api/ui/search': AttributeHits;
  '/api/ui/plans': PlanList;
  '/api/ui/plan': PlanDetail;
  '/api/ui/plan/json': unknown;
  '/api/resource/types/count': NamedCount[];
  '/api/lineages/tfversion/count': NamedCount[];
  '/api/resource/types': string[];
  '/api/resource/names': string[];
  '/api/attribute/keys': string[];
  '/api/tf_versions': string[];
}

const api = createApi({ url: SERVER_URL, fetch: keepingDigits(fetch) });

export function get<Path extends keyof Answers>(
  path: Path,
  query: Query,
  call: RequestOptions,
): Promise<Answers[Path]> {
  return api.request(path, { ...call, query }) as Promise<Answers[Path]>;
}
