// Runs before anything is installed, so it is plain JavaScript and uses only Node itself.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

/** @param {string} file */
function changedAt(file) {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', { stdio: 'inherit' });
}
