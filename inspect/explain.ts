import { explainAbsence } from './absence.js';
import { fetchTargets, scrapingsOf } from './prometheus.js';
import { absenceReport, hostsReport, type ExplainedHost } from './reports/explain.js';
import { hostsCalled, traceHost } from './trace.js';
import { buildCatalog } from '../fleet/snapshot.js';
import { UsageError } from '../core/model/errors.js';
import { connectAs, openFleet } from '../server/open-fleet.js';
import type { FleetFlags } from '../cli/fleet-options.js';
import { print } from '../cli/print.js';

export interface ExplainFlags extends FleetFlags {
  prometheusUrl?: string;
}

/** People paste a target or an `instance` label from Prometheus. */
function withoutPort(text: string): string {
  const [, inBrackets, beforePort] = /^(?:\[(.+)\](?::\d+)?|([^:]+):\d+)$/.exec(text) ?? [];
  return inBrackets ?? beforePort ?? text;
}

export async function explain(given: string, paths: string[], flags: ExplainFlags): Promise<void> {
  const name = withoutPort(given.trim());
  if (name === '') throw new UsageError('give a hostname or an IP address');
  const { PROMETHEUS_TOKEN: token, PROMETHEUS_CA_FILE: caFile } = process.env;
  const url = flags.prometheusUrl;
  const prometheus = url === undefined ? undefined : connectAs('--prometheus-url', { url, token, caFile });
  const { feed } = await openFleet(flags, paths);
  const catalog = buildCatalog(await feed.next(undefined));

  let hosts: ExplainedHost[] = hostsCalled(catalog, name).map((host) => traceHost(catalog, host));
  if (hosts.length === 0) {
    const absence = explainAbsence(catalog, name);
    process.exitCode = 1;
    return print(flags, { hosts, ...absence }, absenceReport(name, absence));
  }
  try {
    const targets = prometheus && (await fetchTargets(prometheus));
    if (targets) hosts = hosts.map((host) => ({ ...host, prometheus: scrapingsOf(host, targets) }));
  } finally {
    // What Kabang knows is worth having even if Prometheus cannot be asked.
    await print(flags, { hosts }, hostsReport(hosts));
  }
}
