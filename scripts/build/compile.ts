import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import manifest from '../../package.json' with { type: 'json' };

export default function compile(): void {
  execFileSync('node_modules/.bin/tsc', ['--project', 'tsconfig.build.json'], { stdio: 'inherit' });
  for (const command of Object.values(manifest.bin).filter(existsSync)) chmodSync(command, 0o755);
}
