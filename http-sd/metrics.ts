import { Gauge, type Registry } from 'prom-client';
import type { Catalog } from '../fleet/catalog.js';
import { groupBy } from '../fleet/collections.js';
import { findingsOf } from '../fleet/findings.js';
import { ApiError } from '../core/model/errors.js';
import { SEVERITIES, type MoreFindings } from '../core/model/findings.js';

function countHosts(catalog: Catalog): number {
  const members = catalog.applications.reduce((sum, application) => sum + application.members.length, 0);
  return catalog.sharedNames().reduce((count, namesakes) => count - (namesakes.length - 1), members);
}

/** What `serve` and `http-sd` both report of the fleet. Until there is one the series are absent, and not zero. */
export function registerFleetMetrics(registry: Registry, current: () => Catalog, more?: MoreFindings): void {
  function add(
    name: string,
    help: string,
    labelNames: string[],
    fill: (gauge: Gauge, catalog: Catalog) => unknown,
  ): void {
    const gauge: Gauge = new Gauge({
      name,
      help,
      labelNames,
      registers: [registry],
      async collect() {
        try {
          await fill(gauge, current());
        } catch (error) {
          if (!(error instanceof ApiError)) throw error;
          gauge.remove({});
        }
      },
    });
  }

  add('kabang_hosts', 'Machines in the fleet, each once.', [], (gauge, catalog) => gauge.set(countHosts(catalog)));
  add('kabang_applications', 'Declared applications, each name once.', [], (gauge, { applications }) =>
    gauge.set(applications.filter(({ declarations }) => declarations.length > 0).length),
  );
  add('kabang_findings', 'Current findings, by code.', ['severity', 'code'], async (gauge, catalog) => {
    const byCode = groupBy([...findingsOf(catalog), ...((await more?.(undefined)) ?? [])], ({ code }): string => code);
    for (const [code, severity] of Object.entries(SEVERITIES))
      gauge.set({ severity, code }, byCode.get(code)?.length ?? 0);
  });
}
