import type { Registry } from 'prom-client';
import { addGauge, type Sample } from '../core/server/gauges.js';
import type { Catalog } from '../fleet/catalog.js';
import { groupBy } from '../fleet/collections.js';
import { findingsOf } from '../fleet/findings.js';
import { inTurns } from '../fleet/steps.js';
import { ApiError } from '../core/model/errors.js';
import { FINDING_CODES } from '../core/model/finding-codes.js';
import type { MoreFindings } from '../core/model/findings.js';

type SamplesOf = (catalog: Catalog) => Sample[] | Promise<Sample[]>;

function countHosts(catalog: Catalog): number {
  const members = catalog.applications.reduce((sum, application) => sum + application.members.length, 0);
  return catalog.sharedNames().reduce((count, namesakes) => count - (namesakes.length - 1), members);
}

/** What `serve` and `http-sd` both report of the fleet. Until there is one the series are absent, and not zero. */
export function registerFleetMetrics(registry: Registry, current: () => Catalog, more?: MoreFindings): void {
  function add(name: string, help: string, labelNames: string[], samplesOf: SamplesOf): void {
    addGauge(registry, name, help, labelNames, async () => {
      try {
        return await samplesOf(current());
      } catch (error) {
        if (error instanceof ApiError) return [];
        throw error;
      }
    });
  }

  add('kabang_hosts', 'Machines in the fleet, each once.', [], (catalog) => [[{}, countHosts(catalog)]]);
  add('kabang_applications', 'Declared applications, each name once.', [], ({ applications }) => [
    [{}, applications.filter(({ declarations }) => declarations.length > 0).length],
  ]);
  add('kabang_findings', 'Current findings, by code.', ['severity', 'code'], async (catalog) => {
    const byCode = groupBy(
      [...(await inTurns(findingsOf.steps(catalog))), ...((await more?.(undefined)) ?? [])],
      ({ code }): string => code,
    );
    return Object.entries(FINDING_CODES).map(([code, { severity }]) => [
      { severity, code },
      byCode.get(code)?.length ?? 0,
    ]);
  });
}
