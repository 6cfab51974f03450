// `kabang check --prometheus-url`
import { buildCatalog } from '../../fleet/snapshot.js';
import { atOnce } from '../../fleet/steps.js';
import { UsageError } from '../../core/model/errors.js';
import type { OpenFleet } from '../access.js';
import { readFilters } from '../flags.js';
import { coverageReport } from '../reports/coverage.js';
import type { Answer } from '../reports/report.js';
import { connectAll, lookAtAll } from './ask.js';
import { covering } from './coverage.js';

export interface CoverageFlags {
  prometheusUrl?: string[];
  filter?: string[];
}

export async function checkCoverage(flags: CoverageFlags, open: OpenFleet): Promise<Answer> {
  if (!flags.prometheusUrl) throw new UsageError('--filter goes with --prometheus-url');
  const { filter } = readFilters(flags.filter);
  const prometheus = connectAll(flags.prometheusUrl);
  const catalog = buildCatalog(await (await open()).feed.next(undefined));
  const { looks, error } = await lookAtAll(prometheus);
  const coverage = atOnce(covering({ catalog, looks }, filter));
  const { declared, up, excused } = coverage.counts;
  const { incomplete } = catalog;
  return {
    data: { ...coverage, servers: looks.map(({ url, time, error: why }) => ({ url, time, error: why })), incomplete },
    report: coverageReport(coverage, incomplete),
    // A misspelt filter, or a state that was not read, must not pass for a fleet that is monitored.
    ok: declared > 0 && up + excused === declared && incomplete.length === 0,
    error,
  };
}
