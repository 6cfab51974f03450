// The built pages, and their scripts, styles and images.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FastifyReply } from 'fastify';
import { PAGE_PATHS } from '../../core/model/pages.js';
import type { App } from '../../core/server/app.js';
import { pathOf } from '../../core/server/errors.js';
import { sendFile } from '../../core/server/files.js';

/** With Trusted Types the browser itself refuses to turn any string into markup. */
const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  ...['base-uri', 'form-action', 'frame-ancestors'].map((name) => `${name} 'none'`),
  "require-trusted-types-for 'script'",
].join('; ');

const FOR_PROGRAMS = /^\/+(?:api|http-sd|inventory|assets|metrics|healthz|readyz)/i;

/** An asset's name holds a hash of its content, so it can be kept for good. */
const KEPT = { 'cache-control': 'max-age=31536000, immutable', vary: 'accept-encoding' };

/** `folder` is what Vite built. */
export function fileRoutes(app: App, folder: string): void {
  if (!existsSync(join(folder, 'index.html'))) {
    app.log.warn(`the web pages are not served: they have not been built into ${folder}`);
    return;
  }
  const page = readFileSync(join(folder, 'index.html'), 'utf8');
  const options = { config: { scope: 'public' }, schema: { hide: true } } as const;

  /** Addresses stay relative, so that the pages also work behind a proxy that takes a prefix off. */
  function sendPage(reply: FastifyReply): FastifyReply {
    const depth = pathOf(reply.request).split('/').length - 2;
    reply.type('text/html; charset=utf-8').header('content-security-policy', POLICY);
    return reply.send(page.replaceAll('"./assets/', `"./${'../'.repeat(depth)}assets/`));
  }

  for (const path of PAGE_PATHS) app.get(path, options, (_request, reply) => sendPage(reply));

  app.get('/*', options, (request, reply) => {
    const path = pathOf(request);
    if (path.startsWith('/assets/'))
      return sendFile(reply, join(folder, 'assets'), path.slice('/assets/'.length), KEPT);
    // Bookmarks of Terraboard's pages.
    const lineage = /^\/lineage\/([\w-]+)/.exec(path)?.[1];
    if (lineage) return reply.redirect(`${app.basePath}/states?q=${lineage}`);
    // A mistyped address is a 404 for everyone. Only a person gets it as a page.
    if (request.headers.accept?.includes('text/html') && !FOR_PROGRAMS.test(path)) return sendPage(reply.code(404));
    return reply.callNotFound();
  });
}
