import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadServeConfig } from '../../../server/config/serve.js';
import { ROOT, tempFolder, writeFiles } from '../../support/files.js';
import { selfSigned } from '../../support/http.js';

const page = (name: string) => readFileSync(join(ROOT, 'docs', name), 'utf8');

test.each(['configuration.md', 'security.md'])('the examples of %s load', (name) => {
  const { cert, key } = selfSigned();
  const folder = tempFolder({ 'tls/chain.pem': cert, 'tls/key.pem': key, 'secrets/operators': 'operators' });
  const variables = { STATE_DB_URL: 'postgres://db/states', SD_TOKEN: 'a', PAY_TOKEN: 'b', CI_TOKEN: 'c' };
  const examples = [...page(name).matchAll(/```yaml\n(.*?)```/gs)];
  expect(examples.length).toBeGreaterThan(0);
  for (const [, example = ''] of examples) {
    writeFiles(folder, { 'k.yaml': example });
    expect(() => loadServeConfig({ config: join(folder, 'k.yaml') }, [folder], variables)).not.toThrow();
  }
});
