import { counted, incompleteText } from '../../fleet/phrases.js';
import { countsText, type Coverage, type TargetHealth } from '../../core/model/coverage.js';
import type { Report, Section } from './report.js';

/** Of one section. `--json` has them all. */
const MOST_LISTED = 200;

const TITLES = {
  down: 'Down',
  absent: "Absent: check the job's http_sd_configs, or wait for its next refresh",
  dropped: 'Absent: discovered, but dropped by a relabel rule',
  unknown: 'Unknown: not scraped yet, or a Prometheus does not answer',
};

function targetLines({
  target,
  application,
  status,
  host_status: excuse,
  job,
  last_error: error,
}: TargetHealth): string[] {
  const line = [target, application, job && `job ${job}`, excuse !== 'active' && `${status}, in ${excuse}`];
  return [line.filter(Boolean).join('  '), ...(error ? [`  ${error}`] : [])];
}

function section(title: string, targets: readonly TargetHealth[]): Section {
  const more = targets.length - MOST_LISTED;
  const rest = more > 0 ? [`… and ${counted(more, 'more target')}, which --json lists`] : [];
  return { title, lines: [...targets.slice(0, MOST_LISTED).flatMap(targetLines), ...rest] };
}

export function coverageReport({ counts, targets }: Coverage, incomplete: readonly string[]): Report {
  const active = targets.filter((each) => each.host_status === 'active');
  const excused = targets.filter((each) => each.host_status !== 'active');
  const notes = [
    counts.excused > 0 && `Excused by maintenance or provisioning: ${counts.excused}.`,
    counts.declared === 0 && 'Nothing was compared: no host that was selected has metrics.',
  ];
  return {
    summary: [`${countsText(counts)}.`, ...notes].filter(Boolean).join(' '),
    sections: [
      ...Object.entries(TITLES).map(([status, title]) =>
        section(
          title,
          active.filter((each) => each.status === status),
        ),
      ),
      section('Excused: their hosts are not active', excused),
      { title: 'Hosts may be missing', lines: incomplete.map((id) => incompleteText([id])) },
    ],
  };
}
