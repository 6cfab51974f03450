import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { initProject } from '../../awx-inventory/init.js';
import { tempFolder } from '../support/files.js';
import { kabang } from '../support/kabang.js';

function project() {
  const folder = tempFolder();
  function init(force = false) {
    const files = initProject(folder, { version: '1.10.0', force });
    return Object.fromEntries(files.filter(({ action }) => action !== 'unchanged').map((f) => [f.path, f.action]));
  }
  init();
  const script = join(folder, 'inventory.py');
  return { folder, init, script, original: readFileSync(script, 'utf8') };
}

function releaseOf(version: string) {
  const body = 'import other\n';
  const digest = createHash('sha256').update(body).digest('hex').slice(0, 16);
  return `${body}\n# Written by kabang ${version}, sha256 ${digest}\n`;
}

it('writes a project into a new folder, and says what to do next', async () => {
  const folder = join(tempFolder(), 'new/project');
  const { code, stdout } = await kabang(['awx', 'init', folder]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/plugin_utils\/inventory\.py.*Overwrite/s)]);
  expect(statSync(join(folder, 'inventory.py')).mode & 0o100).toBeTruthy();
  const misplaced = await kabang(['awx', 'init', join(folder, 'kabang.yml')]);
  expect([misplaced.code, misplaced.stderr]).toEqual([1, expect.stringContaining('is not a folder')]);
});

it('changes nothing the second time', () => {
  expect(project().init()).toEqual({});
});

it("upgrades an older release's file that nobody edited", () => {
  const { init, script, original } = project();
  writeFileSync(script, releaseOf('1.9.0'));
  expect(init()).toEqual({ 'inventory.py': 'updated' });
  expect(readFileSync(script, 'utf8')).toBe(original);
});

it.each([
  ['an edit', (text: string) => text.replace('60s', '90s'), 'has changes of its own'],
  ['a line after the stamp', (text: string) => `${text}# mine\n`, 'has changes of its own'],
  ["somebody else's file", () => 'print({})\n', 'has changes of its own'],
  ['a newer release', () => releaseOf('1.11.0'), 'is from kabang 1.11.0'],
])('writes nothing over %s, unless forced', (_, edit, reason) => {
  const { folder, init, script, original } = project();
  writeFileSync(script, edit(original));
  rmSync(join(folder, 'credential-type.yml'));
  expect(() => init()).toThrow(`inventory.py ${reason}`);
  expect(readFileSync(script, 'utf8')).toBe(edit(original));
  expect(existsSync(join(folder, 'credential-type.yml'))).toBe(false);
  expect(init(true)).toEqual({ 'inventory.py': 'replaced', 'credential-type.yml': 'created' });
});

it("keeps the user's source even when forced", () => {
  const { folder, init } = project();
  writeFileSync(join(folder, 'kabang.yml'), 'mine');
  expect(init(true)).toEqual({ 'kabang.yml': 'kept' });
  expect(readFileSync(join(folder, 'kabang.yml'), 'utf8')).toBe('mine');
});

it('repairs a script that went through Windows', () => {
  const { init, script, original } = project();
  writeFileSync(script, `\uFEFF${original.replaceAll('\n', '\r\n')}`);
  expect(init()).toEqual({ 'inventory.py': 'updated' });
  expect(readFileSync(script, 'utf8')).toBe(original);
  chmodSync(script, 0o640);
  init();
  expect(statSync(script).mode & 0o777).toBe(0o750);
});

it('refuses a folder in the place of a file', () => {
  const { init, script } = project();
  rmSync(script);
  mkdirSync(script);
  expect(() => init(true)).toThrow('is in the way');
});
