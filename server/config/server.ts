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
    listen: listenSetting
      .prefault(formatAddress(DEFAULT_LISTEN))
      .describe(
        'Where to listen: `HOST:PORT` or `"[::1]:8080"`. A port alone is on loopback, and `:PORT` is on every IPv4 address.',
      ),
    'data-dir': pathSetting(folder).default(resolve('.kabang')).meta({
      description:
        'The folder for the SQLite store of `serve`, or the last good data of `http-sd`. The default is in the working folder.',
      default: '.kabang',
    }),
    'base-url': baseUrlSetting
      .optional()
      .describe(
        "A path such as `/kabang` that prefixes every route, health checks included. A proxy must pass it on. It may be the proxy's whole URL.",
      ),
    'no-auth': booleanSetting
      .default(false)
      .describe('Allows listening beyond loopback without tokens. Whoever reaches the port may then do everything.'),
    log: z
      .strictObject({
        level: z.enum(LOG_LEVELS).optional().meta({ description: 'Only `debug` logs each poll.', default: 'info' }),
        format: z.enum(LOG_FORMATS).optional().meta({ description: 'How each line is written.', default: 'text' }),
      })
      .default({})
      .describe('The log, which goes to stderr.'),
    tls: tlsSettings(folder)
      .optional()
      .describe('Makes the port speak only TLS, 1.2 or later. The files are read again when they change.'),
    cors: corsSettings.optional().describe('Lets the pages of other sites call the API.'),
    auth: authSettings(folder).optional().describe('Who may ask what.'),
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
