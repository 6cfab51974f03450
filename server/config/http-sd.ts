import { z } from 'zod';
import { parseApiUrl } from '../../core/client/request.js';
import { messageOf, UsageError } from '../../core/model/errors.js';
import { loadLayers, type Override } from './layers.js';
import { renewableFileSetting, type SettingFile } from '../../core/settings/renewal.js';
import { isUnquoted, pathSetting, QUOTED } from '../../core/settings/schemas.js';
import {
  serverKeys,
  serverOverrides,
  toServerConfig,
  viewCacheSetting,
  type ServerConfig,
  type ServerFlags,
} from './server.js';

export interface HttpSdFlags extends ServerFlags {
  terraboardUrl?: string;
  output?: string;
  outputView?: string;
}

export interface HttpSdConfig extends ServerConfig {
  /** For `connect`. */
  readonly terraboard: { readonly url: string; readonly token?: string; readonly caFile?: string };
  /** If the token came from a file. */
  readonly tokenFile?: SettingFile<string>;
  /** Absolute. */
  readonly output?: string;
  readonly outputView?: string;
  readonly viewCacheBytes: number;
}

const tokenText = z.string().trim().min(1, 'must not be empty').refine(isUnquoted, QUOTED);

const apiUrl = z.string().superRefine((text, context) => {
  try {
    parseApiUrl(text);
  } catch (error) {
    context.addIssue(messageOf(error));
  }
});

// oxlint-disable-next-line typescript/explicit-function-return-type -- the schemas are the type
export function httpSdSchema(folder: string) {
  return z.strictObject({
    ...serverKeys(folder),
    'terraboard-url': apiUrl.optional().describe('Where `kabang serve` is, with its base path. It must be given.'),
    'terraboard-token': tokenText.optional().describe('A token of that server, with the scope `discovery`.'),
    'terraboard-token-file': renewableFileSetting(folder, tokenText)
      .optional()
      .describe('A file that holds the token, if `terraboard-token` is unset. It is read again when it changes.'),
    'terraboard-ca-file': pathSetting(folder)
      .optional()
      .describe('PEM certificates to trust in place of the built-in authorities.'),
    output: pathSetting(folder).optional().describe('A file SD document to keep current.'),
    'output-view': z
      .string()
      .min(1)
      .optional()
      .meta({ description: 'What `output` holds, such as `/http-sd/hosts?port=9100`.', default: '/http-sd' }),
    limits: z.strictObject({ 'view-cache-mib': viewCacheSetting }).prefault({}).describe('Limits on memory.'),
  });
}

export function httpSdOverrides(flags: HttpSdFlags): Override[] {
  return [
    ...serverOverrides(flags),
    { key: 'terraboard-url', flag: flags.terraboardUrl, variables: ['KABANG_TERRABOARD_URL', 'TERRABOARD_URL'] },
    { key: 'terraboard-token', variables: ['TERRABOARD_TOKEN'] },
    { key: 'terraboard-ca-file', variables: ['TERRABOARD_CA_FILE'], isPath: true },
    { key: 'output', flag: flags.output, isPath: true },
    { key: 'output-view', flag: flags.outputView },
  ];
}

export function loadHttpSdConfig(flags: HttpSdFlags, environment: NodeJS.ProcessEnv = process.env): HttpSdConfig {
  const { settings } = loadLayers(httpSdSchema, {
    config: flags.config,
    environment,
    overrides: httpSdOverrides(flags),
  });
  const url = settings['terraboard-url'];
  if (url === undefined) {
    throw new UsageError(
      'say where "kabang serve" is: kabang http-sd --terraboard-url http://127.0.0.1:8080 --listen 127.0.0.1:8081',
    );
  }
  const tokenFile = settings['terraboard-token'] === undefined ? settings['terraboard-token-file'] : undefined;
  const token = settings['terraboard-token'] ?? tokenFile?.value;
  return {
    ...toServerConfig(settings),
    terraboard: { url, token, caFile: settings['terraboard-ca-file'] },
    tokenFile,
    output: settings.output,
    outputView: settings['output-view'],
    viewCacheBytes: settings.limits['view-cache-mib'],
  };
}
