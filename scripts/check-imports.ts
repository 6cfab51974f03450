// Holds the repository to the layout in docs/architecture.md. The linter forbids cycles.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { layoutProblems } from './layout.js';

const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '*.ts', '*.tsx'];
const files = execFileSync('git', listing, { encoding: 'utf8' }).split('\0').filter(existsSync);
for (const problem of layoutProblems(new Map(files.map((file) => [file, readFileSync(file, 'utf8')])))) {
  console.error(problem);
  process.exitCode = 1;
}
