import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import manifest from '../../package.json' with { type: 'json' };

export default function compile(): void {
  execFileSync('node_modules/.bin/tsc', ['--project', 'tsconfig.build.json'], { stdio: 'inherit' });
  for (const command of Object.values(manifest.bin)) chmodSync(command, 0o755);
}
