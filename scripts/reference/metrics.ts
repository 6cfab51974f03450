// The metrics, from the registries that serve them, and the alerts, from the example rules.
import { readFileSync } from 'node:fs';
import { Registry } from 'prom-client';
import { parse } from 'yaml';
import { createLog } from '../../core/server/log.js';
import { apiHealth, fileHealth } from '../../http-sd/service/health.js';
import { code, sentence, sorted, table, type Parts } from './markdown.js';

interface Rule {
  readonly alert?: string;
  readonly for?: string;
  readonly labels: { readonly severity: string };
  readonly annotations: { readonly summary: string };
}

function metricTable(registry: Registry): string {
  const rows = registry.getMetricsAsArray().map((metric) => {
    const { labelNames } = metric as { labelNames?: string[] };
    return [code(metric.name), labelNames?.map(code).join(', ') ?? '', sentence(metric.help)];
  });
  return table(['Metric', 'Labels', 'Meaning'], sorted(rows));
}

function alertTable(name: string): string {
  const text = readFileSync(new URL(`../../examples/prometheus/${name}`, import.meta.url), 'utf8');
  const rules = (parse(text) as { groups: { rules: Rule[] }[] }).groups.flatMap((group) => group.rules);
  const rows = rules.flatMap(({ alert, for: after = '', labels, annotations }) => {
    if (!alert) return [];
    const summary = annotations.summary.replace(
      /\{\{ \$(?:labels\.(\w+)|value) \}\}/g,
      (_, label?: string) => `<${label ?? 'count'}>`,
    );
    return [[code(alert), labels.severity, after, sentence(summary)]];
  });
  return table(['Alert', 'Severity', 'After', 'What it says'], rows);
}

export function metricParts(serve: Registry): Parts {
  const [httpSd, log] = [new Registry(), createLog({ level: 'silent' })];
  apiHealth(httpSd, log, undefined);
  fileHealth(httpSd, log);
  return {
    serve: metricTable(serve),
    'http-sd': metricTable(httpSd),
    alerts: alertTable('alerts.yml'),
    'fleet-alerts': alertTable('fleet.yml'),
  };
}
