import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadServeConfig, serveSchema } from '../../../server/config/serve.js';
import { ROOT, tempFolder, writeFiles } from '../../support/files.js';
import { selfSigned } from '../../support/http.js';

const DOCS = join(ROOT, 'docs');
const KEYS = Object.keys(serveSchema('.').shape);

// The pages also show YAML for Prometheus and Ansible, which has none of the server's keys.
const EXAMPLES = readdirSync(DOCS, { recursive: true, encoding: 'utf8' })
  .filter((page) => page.endsWith('.md'))
  .flatMap((page) =>
    [...readFileSync(join(DOCS, page), 'utf8').matchAll(/^```yaml\n(.*?)```/gms)].map(([, text]) => ({ page, text })),
  )
  .filter(({ text }) => Object.keys(parse(text)).some((key) => KEYS.includes(key)));

test('the manual has examples of the configuration', () => {
  expect(EXAMPLES.map(({ page }) => page)).toEqual(expect.arrayContaining(['security.md', 'sources.md']));
});

test.each(EXAMPLES)('an example of $page loads', ({ text }) => {
  const { cert, key } = selfSigned();
  const folder = tempFolder({
    'tls/chain.pem': cert,
    'tls/key.pem': key,
    'secrets/operators': 'operators',
    'awx.token': 'token',
    'hook.secret': `whsec_${Buffer.alloc(32).toString('base64')}`,
    'ansible/base.yml': '',
    'ansible/deploy.yml': '',
  });
  writeFiles(folder, { 'k.yaml': text });
  const variables = { STATE_DB_URL: 'postgres://db/states', SD_TOKEN: 'a', PAY_TOKEN: 'b' };
  expect(() => loadServeConfig({ config: join(folder, 'k.yaml') }, [folder], variables)).not.toThrow();
});
