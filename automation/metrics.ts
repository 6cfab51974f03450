import type { Registry } from 'prom-client';
import { AUTOMATION_STATUSES } from '../core/model/automation.js';
import { addGauge, type Sample } from '../core/server/gauges.js';
import type { Answers } from './answers.js';
import { troubles, TROUBLES } from './findings.js';

export function automationMetrics(registry: Registry, answers: Answers): void {
  const { automations } = answers.parts;

  function gauge(name: string, help: string, labelNames: string[], samples: () => Promise<Sample[]>): void {
    const quickly = async (): Promise<Sample[]> => (await answers.ifQuick(samples)) ?? [];
    addGauge(registry, `kabang_automation_${name}`, help, ['automation', ...labelNames], quickly);
  }

  gauge('hosts', 'Hosts, by their status with an automation.', ['status'], async () =>
    (await answers.summaries(undefined)).flatMap(({ name: automation, counts }) =>
      AUTOMATION_STATUSES.map((status): Sample => [{ automation, status }, counts[status]]),
    ),
  );
  gauge('paused', 'Whether the automation is paused.', [], async () =>
    (await answers.summaries(undefined)).map(({ name: automation, paused }) => [
      { automation },
      Number(paused !== null),
    ]),
  );
  gauge(
    'troubled_hosts',
    'Hosts that need a person: failed, given up as unreachable, or overdue by an hour.',
    ['trouble'],
    async () => {
      const hostsIn = await troubles(answers);
      return automations.flatMap(({ name: automation }) =>
        TROUBLES.map((trouble): Sample => [{ automation, trouble }, hostsIn(automation, trouble).length]),
      );
    },
  );
}
