import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it } from 'vitest';
import { PROVIDER_VERSION } from '../../provider/address.js';
import { BUNDLE_NAME } from '../../provider/install.js';
import { bundleProvider } from '../../scripts/build/provider.js';
import { checkRelease, recordRelease } from '../../scripts/provider-releases.js';
import { ROOT, tempFolder } from '../support/files.js';

const built = readFileSync(join(ROOT, 'dist/provider', BUNDLE_NAME), 'utf8');

describe('the bundle', () => {
  it('has the bytes that are recorded for its version', () => {
    expect(() => checkRelease(built)).not.toThrow();
  });

  it('is the same from another checkout, with other line endings and linked packages', async () => {
    const model = readFileSync(join(ROOT, 'core/model/fields.ts'), 'utf8');
    const checkout = join(
      tempFolder({ 'a b/core/model/fields.ts': `// Note.\n${model}`.replaceAll('\n', '\r\n') }),
      'a b',
    );
    for (const path of ['package.json', 'core/model', 'provider/plugin']) {
      cpSync(join(ROOT, path), join(checkout, path), { recursive: true, force: false });
    }
    symlinkSync(join(ROOT, 'node_modules'), join(checkout, 'node_modules'));
    expect(await bundleProvider(checkout)).toBe(built);
  });

  it('keeps the licences of the two libraries in it', () => {
    const libraries = [...built.matchAll(/This file includes (\S+)\.$/gm)].map(([, name]) => name!);
    expect(libraries).toEqual(['@msgpack/msgpack', 'pbf']);
    for (const name of libraries) {
      expect(built).toContain(readFileSync(join(ROOT, 'node_modules', name, 'LICENSE'), 'utf8').trim());
    }
  });
});

describe('the record of releases', () => {
  const newRecord = () => pathToFileURL(join(tempFolder({ 'r.json': '{"0.0.1": "sha256:old"}' }), 'r.json'));

  it('adds a new version and keeps the earlier ones', () => {
    const record = newRecord();
    expect(() => checkRelease('abc', record)).toThrow(/not recorded yet.*record-provider/);
    recordRelease('abc', record);
    expect(JSON.parse(readFileSync(record, 'utf8'))).toEqual({
      '0.0.1': 'sha256:old',
      [PROVIDER_VERSION]: 'sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad',
    });
  });

  it('asks for a new version when the bytes change, and will not record over the old ones', () => {
    const record = newRecord();
    recordRelease('abc', record);
    expect(() => recordRelease('abd', record)).toThrow('raise PROVIDER_VERSION');
    expect(() => checkRelease('abd', record)).toThrow('raise PROVIDER_VERSION');
    expect(() => checkRelease('abc', record)).not.toThrow();
  });
});
