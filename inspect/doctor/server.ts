// A running server, asked what Prometheus and AWX ask it.
import { counted } from '../../fleet/phrases.js';
import { httpFeed } from '../../core/client/feed.js';
import { WRONG_SERVER_HINT, type Api } from '../../core/client/request.js';
import { ApiError, messageOf } from '../../core/model/errors.js';
import type { Status } from '../../core/model/status.js';
import { isObject } from '../../core/model/values.js';
import { failed, ok, skipped, warning, type Outcome, type Result } from './report.js';

const RUN_CHECK = 'Run "kabang check" to see what keeps them out.';

function fixFor(error: unknown): string {
  const status = error instanceof ApiError ? error.status : undefined;
  if (status === 401 || status === 403) return 'Set TERRABOARD_TOKEN to a token with the scope read or discovery.';
  if (status === 409) return `Declare a host. ${RUN_CHECK}`;
  if (status === 503) return 'Wait for the first pass, or repair, unlock or exclude what is named.';
  if (/certificate|\bSSL\b|\bTLS\b/i.test(messageOf(error))) {
    return "Use the scheme and the host name of the server's certificate, and give its authority in TERRABOARD_CA_FILE.";
  }
  return 'Check that "kabang serve" runs at that URL, base path included, and read its log.';
}

async function attempt(work: () => Promise<Outcome>): Promise<Outcome> {
  try {
    return await work();
  } catch (error) {
    return failed(messageOf(error), fixFor(error));
  }
}

function foreign(api: Api, path: string): Outcome {
  return failed(`${api.url}${path} did not answer as Kabang does`, `${WRONG_SERVER_HINT}.`);
}

/** The server's view can differ from this machine's: it has its own user, network and variables. */
function judgeStatus({ sources, store }: Status): Result[] {
  const fix = 'Run "kabang doctor --config FILE" where the server runs, as its user.';
  const troubled = sources.flatMap(({ name, last_error: error, states }) => {
    const [unread, ...others] = states.filter(({ status }) => status === 'failed');
    const more = others.length > 0 ? ` (and ${others.length} more)` : '';
    const problem = error ?? (unread && `${unread.path}: ${unread.reason}${more}`);
    return problem ? [{ name: `source ${name}`, ...failed(problem, fix) }] : [];
  });
  return [
    ...(troubled.length > 0 ? troubled : [{ name: 'its sources', ...ok(`${sources.length} without an error`) }]),
    { name: 'its store', ...(store.error ? failed(store.error, fix) : ok(store.type)) },
  ];
}

async function checkStatus(api: Api): Promise<Result[]> {
  try {
    const status = await api.request('/api/status');
    const plausible = isObject(status) && Array.isArray(status.sources) && isObject(status.store);
    return plausible ? judgeStatus(status as unknown as Status) : [foreign(api, '/api/status')];
  } catch (error) {
    const lacksScope = error instanceof ApiError && error.status === 403;
    const outcome = lacksScope ? skipped('needs a token with the scope read') : failed(messageOf(error), fixFor(error));
    return [{ name: 'status', ...outcome }];
  }
}

export async function checkApi(api: Api): Promise<Result[]> {
  const alive = await attempt(() => api.request('/healthz').then(() => ok(`${api.url} answers`)));
  if (alive.status === 'failed') return [alive];
  const status = await checkStatus(api);
  if (status.some((each) => each.status === 'failed')) return [alive, ...status];
  const resources = await attempt(async () => {
    const { states, findings } = await httpFeed(api).next(undefined);
    // A token without `read` learns of a failing source only here.
    const error = findings.find(({ severity }) => severity === 'error');
    if (error) return failed(error.message, error.fix);
    const unknown = findings.find(({ code }) => code === 'unknown-machine-type');
    return unknown ? warning(unknown.message, unknown.fix) : ok(counted(states.length, 'state'));
  });
  return [alive, ...status, { name: 'resources', ...resources }];
}

export function checkHttpSd(api: Api): Promise<Outcome> {
  return attempt(async () => {
    const groups = await api.request('/http-sd');
    const isGroup = (group: unknown): group is { targets: unknown[] } =>
      isObject(group) && Array.isArray(group.targets);
    if (!Array.isArray(groups) || !groups.every(isGroup)) return foreign(api, '/http-sd');
    const targets = groups.reduce((sum, group) => sum + group.targets.length, 0);
    if (targets > 0) return ok(`${counted(targets, 'target')} in ${counted(groups.length, 'group')}`);
    return warning('no targets', `A target is a host that joins an application. ${RUN_CHECK}`);
  });
}

export function checkInventory(api: Api): Promise<Outcome> {
  return attempt(async () => {
    const inventory = await api.request('/inventory');
    const hosts = isObject(inventory) && isObject(inventory._meta) && inventory._meta.hostvars;
    return isObject(hosts) ? ok(counted(Object.keys(hosts).length, 'host')) : foreign(api, '/inventory');
  });
}
