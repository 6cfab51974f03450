// Packs the built constructs as `kabang-constructs`, for projects that want none of the server's dependencies.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import kabang from '../package.json' with { type: 'json' };

const CONSTRUCTS = 'dist/provider/constructs';
const LIBRARIES = ['cdktf', 'cdktn'];

const manifest = {
  name: 'kabang-constructs',
  version: kabang.version,
  description: 'Declare applications and hosts for Kabang in CDKTF or CDK Terrain.',
  type: 'commonjs',
  engines: kabang.engines,
  exports: Object.fromEntries(LIBRARIES.map((name) => [`./${name}`, `./${CONSTRUCTS}/${name}.js`])),
  typesVersions: { '*': Object.fromEntries(LIBRARIES.map((name) => [name, [`${CONSTRUCTS}/${name}.d.ts`]])) },
  // The constructs are bundled, so of the model they need only the types.
  files: [CONSTRUCTS, 'dist/core/model/*.d.ts'],
  peerDependencies: kabang.peerDependencies,
  peerDependenciesMeta: kabang.peerDependenciesMeta,
};

const folder = mkdtempSync(join(tmpdir(), 'kabang-constructs-'));
try {
  for (const path of [CONSTRUCTS, 'dist/core/model']) cpSync(path, join(folder, path), { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest, null, 2));
  const destination = resolve(process.argv[2] ?? '.');
  execFileSync('npm', ['pack', folder, '--silent', '--pack-destination', destination], { stdio: 'inherit' });
} finally {
  rmSync(folder, { recursive: true });
}
