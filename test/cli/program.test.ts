import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/files.js';
import { KABANG } from '../support/kabang.js';
import { run, start } from '../support/processes.js';

test.each([
  ['stdout', ['inventory', '--help'], 0],
  ['stderr', ['inventory', '--no-such-flag'], 2],
] as const)('a reader of %s that leaves early changes nothing', async (stream, args, code) => {
  const abandoned = start(process.execPath, [KABANG, ...args]);
  abandoned.child[stream]!.destroy();
  expect(await abandoned.exited).toMatchObject({ code, stderr: '' });
});

test.runIf(process.platform === 'linux')('a full disk is a failure, told in one line', async () => {
  expect(await run('sh', ['-c', '"$0" "$1" --version > /dev/full', process.execPath, KABANG])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^kabang: .*ENOSPC.*\n$/),
  });
});

test('a script whose output is a socket can go on printing after a command', async () => {
  const script = '"$0" "$1" hosts "$2" --csv && echo after';
  const { code, stdout } = await run('sh', ['-c', script, process.execPath, KABANG, join(ROOT, 'examples/states')]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/\nafter\n$/)]);
});
