// Fails if a link in the manual, or a page that the source or an example names, leads nowhere.
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { linkProblems } from './links.js';

// That test is made of broken links.
const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', ':!test/scripts/links.test.ts'];
const files = execFileSync('git', listing, { encoding: 'utf8' })
  .split('\0')
  .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
for (const problem of await linkProblems(new Map(files.map((file) => [file, readFileSync(file, 'utf8')])))) {
  console.error(problem);
  process.exitCode = 1;
}
