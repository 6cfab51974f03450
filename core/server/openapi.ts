// The OpenAPI document, made from the routes' own schemas on first use, and its viewer.
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import Fastify, { type RouteOptions } from 'fastify';
import { z } from 'zod';
import type { App } from './app.js';
import { sendFile } from './files.js';

const errorBody = z
  .object({ error: z.string().describe('A summary'), details: z.string().describe('The cause, and what to do') })
  .describe('A refusal or a failure');

function documented({ schema = {}, config }: RouteOptions): RouteOptions['schema'] {
  const scope = config?.scope;
  const needs = typeof scope === 'string' && scope !== 'public' ? `Needs the scope \`${scope}\`.` : undefined;
  return {
    ...schema,
    description: [schema.description, needs].filter(Boolean).join('\n\n'),
    security: scope === 'public' ? [] : [{ bearer: [] }, { basic: [] }],
    response: { ...(schema.response ?? { 200: z.unknown().describe('The answer') }), default: errorBody },
  };
}

/** @fastify/swagger must see routes being added, so it gets a copy of them: the real server never loads it to start. */
async function generate(app: App, version: string): Promise<string> {
  const { jsonSchemaTransform, jsonSchemaTransformObject } = await import('fastify-type-provider-zod');
  const copy = Fastify({ exposeHeadRoutes: false, pluginTimeout: 0 });
  copy.setValidatorCompiler(() => () => true).setSerializerCompiler(() => String);
  await copy.register(import('@fastify/swagger'), {
    transform: jsonSchemaTransform,
    transformObject: jsonSchemaTransformObject,
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Kabang', version },
      servers: [{ url: app.basePath || '/' }],
      components: {
        securitySchemes: {
          bearer: { type: 'http', scheme: 'bearer' },
          basic: { type: 'http', scheme: 'basic', description: 'Any user name, with the token as the password.' },
        },
      },
    },
  });
  for (const route of app.routeTable) {
    // What is under /api/ui/ belongs to the pages, and may change with them.
    if (route.method === 'HEAD' || route.url.startsWith('/api/ui/') || route.url === '/*') continue;
    copy.route({ method: route.method, url: route.url, schema: documented(route), handler: () => {} });
  }
  await copy.ready();
  return JSON.stringify(copy.swagger());
}

// Every address is relative, so the page works under any base path.
const VIEWER_PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Kabang API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger-ui.css">
<main id="viewer"></main>
<script src="docs/swagger-ui-bundle.js"></script>
<script src="docs/start.js"></script>
</html>
`;

/** Without `validatorUrl: null` the viewer would send the document's address to swagger.io. */
const VIEWER_START = "SwaggerUIBundle({ url: 'openapi.json', dom_id: '#viewer', validatorUrl: null });\n";

export function openApiRoutes(app: App, version: string): void {
  const config = { scope: 'discovery' } as const;
  const hidden = { config, schema: { hide: true } };
  let document: Promise<string> | undefined;

  app.get(
    '/api/openapi.json',
    { config, schema: { tags: ['Operations'], summary: 'This document' } },
    async (_request, reply) => reply.type('application/json').send(await (document ??= generate(app, version))),
  );

  app.get('/api/docs', hidden, (_request, reply) => reply.type('text/html; charset=utf-8').send(VIEWER_PAGE));
  app.get('/api/docs/start.js', hidden, (_request, reply) => reply.type('text/javascript').send(VIEWER_START));
  for (const name of ['swagger-ui.css', 'swagger-ui-bundle.js']) {
    app.get(`/api/docs/${name}`, hidden, (_request, reply) =>
      sendFile(reply, dirname(createRequire(import.meta.url).resolve(`@fastify/swagger-ui/static/${name}`)), name),
    );
  }
}
