// Replaces the compiled constructs by CommonJS, which every project can load. `cdktf init` sets up Jest, which cannot
// require an ES module. There is no second form: two copies would not share their default carriers.
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const FOLDER = 'dist/provider/constructs';

export default async function buildConstructs(): Promise<void> {
  for (const name of readdirSync(FOLDER)) if (name.endsWith('.js')) rmSync(join(FOLDER, name));
  await build({
    entryPoints: ['provider/constructs/cdktf.ts', 'provider/constructs/cdktn.ts'],
    outdir: FOLDER,
    bundle: true,
    packages: 'external',
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    define: { 'import.meta.url': '__filename' },
  });
  // It tells TypeScript the same of the type declarations.
  writeFileSync(join(FOLDER, 'package.json'), '{ "type": "commonjs" }\n');
}
