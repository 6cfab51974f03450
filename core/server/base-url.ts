// Routes are declared at the root. The base path is taken off a request before it is routed.
import { ApiError } from '../model/errors.js';
import type { App } from './app.js';

export function withoutBasePath(url: string, basePath: string): string {
  return url.startsWith(`${basePath}/`) ? url.slice(basePath.length) : url;
}

export function refuseOutsideBasePath(app: App): void {
  const { basePath } = app;
  app.addHook('onRequest', ({ originalUrl }, reply, done) => {
    if (originalUrl.startsWith(`${basePath}/`)) return done();
    const [path = ''] = originalUrl.split('?', 1);
    if (path !== '/' && path !== basePath) {
      throw new ApiError(404, 'Not found', `Everything on this server is under ${basePath}/.`);
    }
    reply.redirect(`${basePath}/${originalUrl.slice(path.length)}`);
  });
}
