import { explainAbsence } from './absence.js';
import { fetchTargets, scrapingsOf } from './prometheus.js';
import { absenceReport, hostsReport, type ExplainedHost } from './reports/explain.js';
import { hostsCalled, traceHost } from './trace.js';
import { buildCatalog } from '../fleet/snapshot.js';
import { UsageError } from '../core/model/errors.js';
import { connectAs, type OpenFleet } from './access.js';
import type { Answer } from './reports/report.js';

export interface ExplainFlags {
  prometheusUrl?: string;
}

/** People paste a target or an `instance` label from Prometheus. */
function withoutPort(text: string): string {
  const [, inBrackets, beforePort] = /^(?:\[(.+)\](?::\d+)?|([^:]+):\d+)$/.exec(text) ?? [];
  return inBrackets ?? beforePort ?? text;
}

function found(hosts: readonly ExplainedHost[]): Answer {
  return { data: { hosts }, report: hostsReport(hosts), ok: true };
}

export async function explain(given: string, flags: ExplainFlags, open: OpenFleet): Promise<Answer> {
  const name = withoutPort(given.trim());
  if (name === '') throw new UsageError('give a hostname or an IP address');
  const { PROMETHEUS_TOKEN: token, PROMETHEUS_CA_FILE: caFile } = process.env;
  const url = flags.prometheusUrl;
  const prometheus = url === undefined ? undefined : connectAs('--prometheus-url', { url, token, caFile });
  const { feed } = await open();
  const catalog = buildCatalog(await feed.next(undefined));

  const hosts = hostsCalled(catalog, name).map((host) => traceHost(catalog, host));
  if (hosts.length === 0) {
    const absence = explainAbsence(catalog, name);
    return { data: { hosts, ...absence }, report: absenceReport(name, absence), ok: false };
  }
  try {
    const targets = prometheus && (await fetchTargets(prometheus));
    return found(targets ? hosts.map((host) => ({ ...host, prometheus: scrapingsOf(host, targets) })) : hosts);
  } catch (error) {
    // What Kabang knows is worth having even if Prometheus cannot be asked.
    return { ...found(hosts), error: error as Error };
  }
}
