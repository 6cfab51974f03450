import { z } from 'zod';
import { automationSettings, type Automation } from '../../automation/settings.js';
import { webhookSettings, type WebhookSettings } from '../../automation/webhooks/settings.js';
import { booleanSetting, countSetting, durationSetting, namesSetting } from '../../core/model/settings.js';
import { DEFAULT_MAX_LONG_POLLS } from '../../core/server/settings.js';
import { prometheusSettings, type PrometheusSettings } from '../../inspect/coverage/settings.js';
import { sourceSettings, type SourceSettings } from '../../terraboard-api/sources/registry.js';
import { databaseAddress } from '../../terraboard-api/sources/settings.js';
import { machineSettings } from '../../terraboard-api/state/machines.js';
import { redactionSettings } from '../../terraboard-api/state/redact.js';
import { UsageError } from '../../core/model/errors.js';
import type { Policy } from '../../core/model/policy.js';
import { loadLayers, type Override } from './layers.js';
import { sourcesOfPaths, type KindOfPath } from './paths.js';
import { policySettings } from './policy.js';
import { unique } from '../../core/settings/schemas.js';
import {
  mibSetting,
  serverKeys,
  serverOverrides,
  toServerConfig,
  viewCacheSetting,
  type ServerConfig,
  type ServerFlags,
} from './server.js';

export interface ServeFlags extends ServerFlags {
  databaseUrl?: string;
  interval?: string;
  settleTimeout?: string;
  adoptMachines?: boolean;
  forget?: string[];
}

export interface ServeConfig extends ServerConfig {
  /** Where the relative paths in `sources` start. */
  readonly folder: string;
  readonly sources: readonly SourceSettings[];
  readonly forget: readonly string[];
  readonly automations: readonly Automation[];
  readonly webhooks: readonly WebhookSettings[];
  readonly prometheus: readonly PrometheusSettings[];
  readonly databaseUrl?: string;
  readonly intervalMs: number;
  readonly settleTimeoutMs: number;
  readonly adoptMachines: boolean;
  readonly logoutUrl?: string;
  readonly redaction: z.output<typeof redactionSettings>;
  readonly machines: z.output<typeof machineSettings>;
  readonly policy?: Policy;
  readonly history: { readonly backfill: number; readonly retentionMs?: number; readonly expirePlans?: boolean };
  readonly limits: {
    readonly maxStateBytes: number;
    readonly maxPlanBytes: number;
    readonly viewCacheBytes: number;
    /** Without it, what the container or the machine has. */
    readonly memoryBytes?: number;
  };
}

const NO_SOURCE = `there are no states to read. Give a folder or a file of them as an argument, or list sources in the file of --config:

  sources:
    - { name: lab, type: local, path: ./states }`;

/** A document is parsed as one string, and V8's longest is just under 512 MiB. */
const MAX_DOCUMENT_MIB = 511;

/** Node and its threads take most of this. */
const MIN_MEMORY_MIB = 256;

/** A longer timer would overflow, and fire at once. */
const MAX_INTERVAL_MS = 24 * 86_400_000;

const serveKeys = {
  'database-url': databaseAddress
    .optional()
    .describe('A `postgres://` URL. The store is then kept in PostgreSQL, as replicas need.'),
  interval: durationSetting
    .refine((ms) => ms > 0 && ms <= MAX_INTERVAL_MS, 'must be more than 0 and at most 24d')
    .prefault('10s')
    .describe('How often each source is listed. At most `24d`.'),
  'settle-timeout': durationSetting
    .prefault('15m')
    .describe('When a lock counts as stale, and how long a removal waits where no lock shows.'),
  'adopt-machines': booleanSetting.default(false).describe('Publishes the running VMs that no host declares.'),
  sources: z
    .array(sourceSettings)
    .superRefine(unique('name', 'sources'))
    .default([])
    .describe('The places where Terraform or OpenTofu keeps states.'),
  forget: namesSetting.default([]).describe('Sources that have left the configuration, and whose hosts are to go.'),
  redaction: redactionSettings.prefault({}).describe('More secrets to hide, and values that are hidden by mistake.'),
  machines: machineSettings.prefault({}).describe('How VMs are recognised among the resources of a state.'),
  policy: policySettings.optional().describe('What hosts must have, and what counts as production.'),
  history: z
    .strictObject({
      backfill: countSetting
        .default(20)
        .describe('How many versions of each state to fetch from a backend that keeps them. 0 fetches none.'),
      retention: durationSetting
        .refine((ms) => ms > 0, 'must be more than 0; leave it out to keep everything')
        .optional()
        .describe(
          'The age at which old versions, past fleets and events are removed, such as `90d`. Without it, all are kept.',
        ),
      'expire-plans': booleanSetting
        .optional()
        .meta({ description: 'Whether `retention` removes submitted plans too.', default: false }),
    })
    .refine((history) => !history['expire-plans'] || history.retention !== undefined, {
      path: ['expire-plans'],
      error: 'needs history.retention, which says after how long',
    })
    .prefault({})
    .describe('How much of the past is kept.'),
  limits: z
    .strictObject({
      'max-state-mib': mibSetting(256, MAX_DOCUMENT_MIB).describe(
        'A larger state is refused, and keeps the declarations that it had. At most 511.',
      ),
      'max-plan-mib': mibSetting(64, MAX_DOCUMENT_MIB).describe('A larger plan is refused with 413. At most 511.'),
      'memory-mib': countSetting
        .pipe(z.number().min(MIN_MEMORY_MIB, `must be at least ${MIN_MEMORY_MIB}`))
        .transform((mib) => mib * 2 ** 20)
        .optional()
        .describe(
          'The memory to plan for, within which large states take turns. Without it, what the container or the machine has. At least 256.',
        ),
      'max-long-polls': countSetting
        .pipe(z.number().min(1))
        .default(DEFAULT_MAX_LONG_POLLS)
        .describe('How many requests may wait for a change at once. The next gets 429.'),
      'view-cache-mib': viewCacheSetting,
    })
    .prefault({})
    .describe('Limits on size and memory.'),
};

/** The whole file, whose relative paths start at `folder`. */
// oxlint-disable-next-line typescript/explicit-function-return-type -- the schemas are the type
export function serveSchema(folder: string) {
  return z.strictObject({
    ...serverKeys(folder),
    ...serveKeys,
    automations: automationSettings(folder)
      .default([])
      .describe('Playbooks and AWX templates to run on hosts that are new or have changed.'),
    webhooks: webhookSettings(folder).default([]).describe('Receivers to tell of each change to the fleet.'),
    prometheus: prometheusSettings(folder)
      .default([])
      .describe('Prometheus servers to ask for the health of targets, which the web pages show.'),
  });
}

export function serveOverrides(flags: ServeFlags): Override[] {
  return [
    ...serverOverrides(flags),
    { key: 'database-url', flag: flags.databaseUrl },
    { key: 'interval', flag: flags.interval },
    { key: 'settle-timeout', flag: flags.settleTimeout },
    { key: 'adopt-machines', flag: flags.adoptMachines || undefined },
    { key: 'forget', flag: flags.forget },
  ];
}

/** Reads files, and touches nothing else. Whatever is wrong is a `UsageError`. */
export function loadServeConfig(
  flags: ServeFlags,
  paths: readonly string[] = [],
  environment: NodeJS.ProcessEnv = process.env,
  kindOfAbsent?: KindOfPath,
): ServeConfig {
  const { settings, folder } = loadLayers(serveSchema, {
    config: flags.config,
    environment,
    overrides: serveOverrides(flags),
  });
  const sources = [...settings.sources, ...sourcesOfPaths(paths, settings.sources, kindOfAbsent)];
  if (sources.length === 0) throw new UsageError(NO_SOURCE);
  const stays = settings.forget.find((name) => sources.some((source) => source.name === name));
  if (stays)
    throw new UsageError(`--forget is for a source that has left the configuration, and ${stays} is still in it`);
  const { history, limits } = settings;
  return {
    ...toServerConfig(settings, limits['max-long-polls']),
    folder,
    sources,
    forget: settings.forget,
    automations: settings.automations,
    webhooks: settings.webhooks,
    prometheus: settings.prometheus,
    databaseUrl: settings['database-url'],
    intervalMs: settings.interval,
    settleTimeoutMs: settings['settle-timeout'],
    adoptMachines: settings['adopt-machines'],
    logoutUrl: settings.auth?.['logout-url'],
    redaction: settings.redaction,
    machines: settings.machines,
    policy: settings.policy,
    history: { backfill: history.backfill, retentionMs: history.retention, expirePlans: history['expire-plans'] },
    limits: {
      maxStateBytes: limits['max-state-mib'],
      maxPlanBytes: limits['max-plan-mib'],
      memoryBytes: limits['memory-mib'],
      viewCacheBytes: limits['view-cache-mib'],
    },
  };
}
