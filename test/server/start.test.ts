import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/files.js';
import { startKabang } from '../support/kabang.js';
import { host, stateText } from '../support/states.js';

// Each of these is over a hundred modules, and would add a tenth to a restart.
test('the thread that answers loads no SQL builder and no HTTP client for a local source', async () => {
  const hooks = 'export const load = (url, context, next) => (writeSync(1, `${url}\\n`), next(url, context));';
  const folder = tempFolder({
    'lab/web.tfstate': stateText([host('a')]),
    'hooks.mjs': `import { writeSync } from 'node:fs';\n${hooks}`,
    'register.mjs': `import { writeSync } from 'node:fs';
      import { createRequire, register } from 'node:module';
      import { isMainThread } from 'node:worker_threads';
      if (isMainThread) register('./hooks.mjs', import.meta.url);
      const required = () => Object.keys(createRequire(import.meta.url).cache).join('\\n');
      if (isMainThread) process.on('exit', () => writeSync(1, required()));`,
  });
  const env = { NODE_OPTIONS: `--import=${join(folder, 'register.mjs')}` };
  const server = await startKabang(['serve', join(folder, 'lab')], { env });
  await server.get('/http-sd');
  await server.stop();
  const packages = [...server.output.stdout.matchAll(/node_modules\/([^/]+)/g)].map(([, name]) => name);
  expect(packages).toContain('fastify');
  expect(packages.filter((name) => name === 'kysely' || name === 'undici')).toHaveLength(0);
});
