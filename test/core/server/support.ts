import { z } from 'zod';
import { ApiError } from '../../../core/model/errors.js';
import { createLog, type LogSettings } from '../../../core/server/log.js';
import { createServer, type ServerParts } from '../../../core/server/server.js';
import type { ServerSettings, Token } from '../../../core/server/settings.js';
import { afterFile } from '../../support/cleanup.js';

export const TOKENS = [
  { name: 'prometheus', token: 'discovery-0123456789', scopes: ['discovery'] },
  { name: 'auditor', token: 'read:0123456789abcdef', scopes: ['read'] },
  { name: 'ci', token: 'plans-0123456789abcdef', scopes: ['plans'] },
  { name: 'pay', token: 'confined-0123456789', scopes: ['discovery'], only: { project: ['pay'] } },
] as const satisfies Token[];

export const [DISCOVERY, READ, PLANS, CONFINED] = TOKENS;
export const ANY_PORT = { host: '127.0.0.1', port: 0 };

/** A server with a route of each kind. More can be added until its first request. */
export async function sampleServer(settings: ServerSettings = {}, parts: ServerParts = {}, logging: LogSettings = {}) {
  const lines: string[] = [];
  const app = await createServer(settings, {
    log: createLog(logging, { write: (line) => lines.push(line) }),
    ...parts,
  });
  afterFile(() => app.close());
  const open = { config: { scope: 'public' } } as const;
  app.get('/caller', { config: { scope: 'discovery' } }, ({ caller }) => caller);
  app.post('/write', { config: { scope: 'plans' } }, ({ body }) => ({ body }));
  app.get(
    '/either',
    {
      config: { scope: ({ query }) => ((query as { view?: unknown }).view === 'discovery' ? 'discovery' : 'read') },
      schema: {
        summary: 'Either view',
        querystring: z.strictObject({ view: z.string().optional(), wait: z.coerce.number().max(300).optional() }),
        response: { 200: z.object({ documented: z.string() }) },
      },
    },
    ({ query }) => query,
  );
  app.get('/refuse', open, () => Promise.reject(new ApiError(409, 'No hosts', 'Allow it.')));
  app.get('/crash', open, () => {
    throw Object.assign(new Error('disk /var/x broke'), { statusCode: 404, config: { password: 'hunter2' } });
  });
  return { app, lines };
}
