import type { ForgetAnswer } from '../../core/model/status.js';
import { counted } from '../../fleet/phrases.js';
import type { Report } from './report.js';

export function forgetReport({ dry_run: dryRun, states }: ForgetAnswer): Report {
  const total = (kind: 'hosts' | 'applications'): number => new Set(states.flatMap((state) => state[kind])).size;
  const what = `${counted(total('hosts'), 'host')} and ${counted(total('applications'), 'application')}`;
  return {
    summary: `${dryRun ? 'Would forget' : 'Forgot'} ${what} in ${counted(states.length, 'state')}.`,
    sections: states.map(({ id, hosts, applications }) => ({
      title: id,
      lines: [...hosts.map((name) => `- host ${name}`), ...applications.map((name) => `- application ${name}`)],
    })),
  };
}
