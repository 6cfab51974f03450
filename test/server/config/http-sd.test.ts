import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { loadHttpSdConfig } from '../../../server/config/http-sd.js';
import { tempFolder } from '../../support/files.js';

const folder = tempFolder({
  token: 'from-a-file\n',
  'sd.yaml': 'terraboard-url: http://file\nterraboard-token-file: token\nterraboard-ca-file: ca.pem\noutput: sd.json\n',
  'serve.yaml': 'sources: []\n',
});
const config = join(folder, 'sd.yaml');

test('the file names the API, its token and its authority', () => {
  expect(loadHttpSdConfig({ config }, {})).toMatchObject({
    terraboard: { url: 'http://file', token: 'from-a-file', caFile: join(folder, 'ca.pem') },
    output: join(folder, 'sd.json'),
  });
});

test('the variables of the inventory script beat it, and flags beat them', () => {
  const variables = { TERRABOARD_URL: 'http://variable', TERRABOARD_TOKEN: 'given', TERRABOARD_CA_FILE: 'my.pem' };
  const terraboard = { url: 'http://variable', token: 'given', caFile: resolve('my.pem') };
  expect(loadHttpSdConfig({ config }, variables).terraboard).toEqual(terraboard);
  expect(loadHttpSdConfig({ config, terraboardUrl: 'http://flag' }, variables).terraboard.url).toBe('http://flag');
});

test('mistakes are named', () => {
  expect(() => loadHttpSdConfig({}, {})).toThrow('--terraboard-url');
  expect(() => loadHttpSdConfig({}, { TERRABOARD_URL: 'kabang:8080' })).toThrow(/^TERRABOARD_URL: .*http:\/\/HOST/);
  expect(() => loadHttpSdConfig({ config: join(folder, 'serve.yaml') }, {})).toThrow(':1: unknown key "sources"');
  expect(() => loadHttpSdConfig({ config, listen: ':8080' }, {})).toThrow('--no-auth');
});
