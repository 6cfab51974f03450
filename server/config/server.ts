// The keys that `kabang serve` and `kabang http-sd` share.
import { resolve } from 'node:path';
import { z } from 'zod';
import { booleanSetting, countSetting } from '../../core/model/settings.js';
import { exposureProblem, formatAddress } from '../../core/server/addresses.js';
import { LOG_FORMATS, LOG_LEVELS, type LogSettings } from '../../core/server/log.js';
import { DEFAULT_CACHE_BYTES } from '../../core/server/prepared.js';
import { DEFAULT_LISTEN, type ServerSettings } from '../../core/server/settings.js';
import { UsageError } from '../../core/model/errors.js';
import { authSettings } from './auth.js';
import type { Override } from './layers.js';
import { baseUrlSetting, corsSettings, listenSetting, tlsSettings } from './network.js';
import { pathSetting } from '../../core/settings/schemas.js';

export interface ServerFlags {
  config?: string;
  listen?: string;
  dataDir?: string;
  baseUrl?: string;
  /** False with `--no-auth`. */
  auth?: boolean;
}

export interface ServerConfig {
  /** For `createServer` and `listen`. */
  readonly server: ServerSettings;
  /** For `createLog`. */
  readonly log: LogSettings;
  /** Absolute. */
  readonly dataDir: string;
}

/** Gives bytes. */
export function mibSetting(fallback: number, most = 2 ** 20): z.ZodPrefault<z.ZodType<number>> {
  return countSetting
    .pipe(z.number().min(1).max(most))
    .transform((mib) => mib * 2 ** 20)
    .prefault(fallback);
}

export const viewCacheSetting = mibSetting(DEFAULT_CACHE_BYTES / 2 ** 20).describe(
  'Memory for prepared SD and inventory answers. Past it, the least used are rendered again.',
);

// oxlint-disable-next-line typescript/explicit-function-return-type -- the schemas are the type
export function serverKeys(folder: string) {
  return {
    listen: listenSetting.prefault(formatAddress(DEFAULT_LISTEN)),
    'data-dir': pathSetting(folder).default(resolve('.kabang')),
    'base-url': baseUrlSetting.optional(),
    'no-auth': booleanSetting.default(false),
    log: z.strictObject({ level: z.enum(LOG_LEVELS).optional(), format: z.enum(LOG_FORMATS).optional() }).default({}),
    tls: tlsSettings(folder).optional(),
    cors: corsSettings.optional(),
    auth: authSettings(folder).optional(),
  };
}

export function serverOverrides(flags: ServerFlags): Override[] {
  return [
    { key: 'listen', flag: flags.listen },
    { key: 'data-dir', flag: flags.dataDir, isPath: true },
    { key: 'base-url', flag: flags.baseUrl },
    { key: 'no-auth', flag: flags.auth === false || undefined },
    { key: 'log.level' },
    { key: 'log.format' },
  ];
}

export function toServerConfig(
  settings: z.output<z.ZodObject<ReturnType<typeof serverKeys>>>,
  maxLongPolls?: number,
): ServerConfig {
  const server = {
    listen: settings.listen,
    baseUrl: settings['base-url'],
    noAuth: settings['no-auth'],
    tokens: settings.auth?.tokens,
    trustedProxies: settings.auth?.['trusted-proxies'],
    tls: settings.tls,
    corsOrigins: settings.cors?.origins,
    maxLongPolls,
  } satisfies ServerSettings;
  if (server.noAuth && server.tokens?.length) {
    throw new UsageError('--no-auth and auth.tokens contradict each other. Remove one of them');
  }
  const problem = exposureProblem(server);
  if (problem) throw new UsageError(problem);
  return { server, log: settings.log, dataDir: settings['data-dir'] };
}
