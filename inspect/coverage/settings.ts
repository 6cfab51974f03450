// The configuration's `prometheus`.
import { z } from 'zod';
import { periodSetting, tokenSetting } from '../../automation/remote-settings.js';
import { connect, type Connection } from '../../core/client/connect.js';
import { messageOf } from '../../core/model/errors.js';
import { pathSetting } from '../../core/settings/schemas.js';

export interface PrometheusSettings {
  /** Without credentials: safe to show. */
  readonly url: string;
  /** It reads the token anew. */
  readonly connection: () => Connection;
  readonly intervalMs: number;
}

export function prometheusSettings(folder: string): z.ZodType<PrometheusSettings[]> {
  const server = z.strictObject({
    url: z
      .url({ protocol: /^https?$/, error: 'must be a URL that starts with https:// or http://' })
      .describe('With its path prefix. For basic auth, write `https://kabang:${PASSWORD}@prometheus.example`.'),
    'token-file': tokenSetting(folder)
      .optional()
      .describe('A file that holds a bearer token. It is read for each request.'),
    'ca-file': pathSetting(folder)
      .optional()
      .describe('PEM certificates to trust in place of the built-in authorities.'),
    interval: periodSetting.prefault('1m').describe('The pause between one answer and the next question.'),
  });
  const checked = server.transform(({ url, 'token-file': token, 'ca-file': caFile, interval }, context) => {
    const connection = (): Connection => ({ url, token: token?.(), caFile });
    try {
      return { url: connect(connection()).url, connection, intervalMs: interval };
    } catch (error) {
      context.addIssue(`cannot be used: ${messageOf(error)}`);
      return z.NEVER;
    }
  });
  return z.array(checked, 'must be a list of servers, such as [{ url: http://127.0.0.1:9090 }]');
}
