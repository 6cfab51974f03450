// `kabang runs`
import { clientOf, type Client, type RequestOptions } from '../../core/client/client.js';
import type { RunQuery } from '../../core/client/queries.js';
import type { Api } from '../../core/client/request.js';
import type { RunDetail, RunSummary } from '../../core/model/automation.js';
import { UsageError } from '../../core/model/errors.js';
import { localTimeText } from '../../core/model/typed-time.js';
import { counted, someOf } from '../../fleet/phrases.js';
import { readLimit } from '../flags.js';
import { durationOf, runReport } from '../reports/automation.js';
import type { Listing } from '../reports/listing.js';
import type { Answer } from '../reports/report.js';

export interface RunsFlags {
  automation?: string;
  host?: string;
  limit?: string;
  csv?: boolean;
}

const COLUMNS = ['run', 'started', 'took', 'automation', 'status', 'hosts', 'error'];

/** The newest first. A page is asked for only when the reader gets to it. */
export async function* runsOf(client: Client, query: RunQuery, call?: RequestOptions): AsyncGenerator<RunSummary> {
  for (let before: number | null | undefined; before !== null;) {
    const { runs, next } = await client.runs({ ...query, before }, call);
    yield* runs;
    before = next;
  }
}

function rowOf(run: RunSummary): Listing['rows'][number] {
  const { id, started_at: started, automation, status, hosts } = run;
  const error = run.error ?? hosts.find((host) => host.error)?.error;
  const names = someOf(hosts, ({ hostname }) => hostname);
  return [id, localTimeText(started), durationOf(run), automation, status, names, error?.split('\n')[0]];
}

export async function listRuns(flags: RunsFlags, open: () => Promise<Api>): Promise<Listing> {
  const { automation, host } = flags;
  const limit = readLimit(flags.limit ?? '20');
  const client = clientOf(await open());
  const found: RunSummary[] = [];
  for await (const run of runsOf(client, { automation, host })) if (found.push(run) > limit) break;
  // A mistyped name is an error, so that it never passes for something that has not run.
  if (found.length === 0 && automation) await client.automationHosts(automation, { host: host ?? '-', limit: 0 });
  if (found.length === 0 && host) await client.host(host);

  const [runs, more] = [found.slice(0, limit), found.length > limit];
  const notes = [`${counted(runs.length, 'run')}.`, ...(more ? ['There are earlier ones: raise --limit.'] : [])];
  return { data: { runs, more }, columns: COLUMNS, rows: runs.map(rowOf), notes };
}

export async function showRun(id: string, flags: RunsFlags, open: () => Promise<Api>): Promise<Answer<RunDetail>> {
  if (!/^[1-9]\d{0,14}$/.test(id)) {
    throw new UsageError(`a run's id is a number, not "${id}". To list some runs, give --automation or --host`);
  }
  const other = (['automation', 'host', 'limit', 'csv'] as const).find((name) => flags[name] !== undefined);
  if (other) throw new UsageError(`--${other} is for the list of runs; leave it out, or the id`);
  const run = await clientOf(await open()).run(Number(id));
  return { data: run, report: runReport(run), ok: true };
}
