import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, renameSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { LOCK, openWith } from '../../../support/backends/backend.js';
import { startLocal } from '../../../support/backends/local.js';
import { tempFolder, writeFiles } from '../../../support/files.js';
import { describeWith } from '../../../support/programs.js';
import { conformance, FIRST, SECOND } from '../conformance.js';
import { followsTerraform } from '../terraform.js';

const watches = vi.hoisted(() => ({ open: new Set<string>(), left: Infinity }));

vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  function watch(folder: string, listener: () => void) {
    if (watches.open.size >= watches.left) throw Object.assign(new Error('no watches left'), { code: 'ENOSPC' });
    const watcher = fs.watch(folder, listener).on('close', () => watches.open.delete(folder));
    watches.open.add(folder);
    return watcher;
  }
  return { ...fs, watch };
});

async function folderWith(paths: string[], settings = {}) {
  const folder = tempFolder(Object.fromEntries(paths.map((path) => [path, FIRST])));
  return { folder, source: await openWith({ type: 'local', path: folder, ...settings }) };
}

/** Nothing is unreadable to root. */
async function asOrdinaryUser<Result>(folder: string, work: () => Promise<Result>) {
  if (process.geteuid!() !== 0) return work();
  chmodSync(folder, 0o755);
  process.seteuid!('nobody');
  return work().finally(() => process.seteuid!(0));
}

describe('local source', async () => {
  const local = await startLocal();

  conformance(() => local, { permission: false, versions: false, web: false });

  it('finds states at any depth, but no backup, pointer or errored copy', async () => {
    const states = ['.hidden.tfstate', 'CAPS.TFSTATE', 'a/b/c/prod.tfstate', 'terraform.tfstate'];
    const others = [
      'main.tf',
      'terraform.tfstate.backup',
      'a/errored.tfstate',
      'ERRORED.TFSTATE',
      '.terraform/terraform.tfstate',
      'a/node_modules/x.tfstate',
    ];
    expect(await (await folderWith([...states, ...others])).source.paths()).toEqual(states);
  });

  it('starts a relative path at the folder of the configuration, and takes a single file of any name', async () => {
    const folder = tempFolder({ 'states/[a] shown.json': FIRST, 'states/other.tfstate': FIRST });
    const source = await openWith({ type: 'local', path: 'states/[a] shown.json' }, { folder });
    expect([await source.paths(), await source.text('[a] shown.json')]).toEqual([['[a] shown.json'], FIRST]);
  });

  it('finds the locks of states with other names, and of one that is not written yet', async () => {
    const { folder, source } = await folderWith(['prod.tfstate', '.dot.tfstate', 'free.tfstate']);
    writeFiles(folder, {
      '.prod.tfstate.lock.info': JSON.stringify(LOCK),
      '.dot.tfstate.lock.info': '{"ID',
      '.new.tfstate.lock.info': '',
    });
    const expected = [
      ['.dot.tfstate', {}],
      ['free.tfstate', undefined],
      ['new.tfstate', {}],
      ['prod.tfstate', { id: LOCK.ID, operation: LOCK.Operation, who: LOCK.Who, created: LOCK.Created }],
    ];
    for (const paths of [undefined, await source.paths()]) {
      expect((await source.list(paths)).states.map(({ path, lock }) => [path, lock])).toEqual(expected);
    }
    expect((await source.list(['dot.tfstate'])).states).toEqual([]);
    expect(await source.text('new.tfstate')).toBe('');
  });

  it('looks at only the paths that it is asked for', async () => {
    const { source } = await folderWith(['a.tfstate', 'b.tfstate', 'main.tf']);
    expect((await source.list(['b.tfstate', 'gone.tfstate', 'main.tf'])).states).toMatchObject([{ path: 'b.tfstate' }]);
  });

  it('reports what it may not read, and does not enter what is excluded', async () => {
    const { folder, source } = await folderWith([
      'closed/a.tfstate',
      'secret.tfstate',
      'web.tfstate',
      '.web.tfstate.lock.info',
    ]);
    for (const path of ['closed', 'secret.tfstate', '.web.tfstate.lock.info']) chmodSync(join(folder, path), 0);
    onTestFinished(() => chmodSync(join(folder, 'closed'), 0o700));
    const excluding = await openWith({ type: 'local', path: folder, exclude: 'closed/**' });
    const including = await openWith({ type: 'local', path: folder, include: 'prod/**' });
    await asOrdinaryUser(folder, async () => {
      expect(await source.list()).toMatchObject({
        states: [{ path: 'secret.tfstate' }, { path: 'web.tfstate', lock: {} }],
        gaps: [expect.stringMatching(/closed: permission denied/)],
      });
      await expect(source.read('secret.tfstate')).rejects.toThrow('permission denied');
      expect((await source.list(['closed/a.tfstate'])).states).toHaveLength(1);
      expect([(await excluding.list()).gaps, (await including.list()).gaps]).toEqual([[], []]);
    });
  });

  it('follows links to files and folders, and ends their loops', async () => {
    const { folder, source } = await folderWith(['a/a.tfstate', 'b/b.tfstate']);
    const outside = tempFolder({ 'c.tfstate': FIRST, '.c.tfstate.lock.info': JSON.stringify(LOCK) });
    const links = {
      'a/self': '.',
      'a/up': '..',
      'a/to-b': '../b',
      'b/to-a': '../a',
      far: outside,
      'file.tfstate': `${outside}/c.tfstate`,
    };
    for (const [path, target] of Object.entries(links)) symlinkSync(target, join(folder, path));
    symlinkSync(folder, join(outside, 'back'));
    expect(await source.paths()).toEqual([
      'a/a.tfstate',
      'a/to-b/b.tfstate',
      'b/b.tfstate',
      'b/to-a/a.tfstate',
      'far/c.tfstate',
      'file.tfstate',
    ]);
    expect(await source.state('file.tfstate')).toMatchObject({ lock: { id: LOCK.ID } });
  });

  it('never takes a dangling link or a pipe for an absence', async () => {
    const { folder, source } = await folderWith([]);
    for (const name of ['lost.tfstate', 'mounted', 'provider.tf']) symlinkSync('nowhere', join(folder, name));
    execFileSync('mkfifo', [join(folder, 'pipe.tfstate')]);
    expect(await source.list()).toMatchObject({
      states: [{ path: 'lost.tfstate' }, { path: 'pipe.tfstate' }],
      gaps: [expect.stringMatching(/link .*mounted: what it points to is missing/)],
    });
    await expect(source.read('lost.tfstate')).rejects.toThrow('link to a file that is missing');
    await expect(source.read('pipe.tfstate')).rejects.toThrow('not a regular file');
  });

  it('changes a token once the file has aged, and on a rewrite that puts its time back', async () => {
    const { folder, source } = await folderWith(['a.tfstate']);
    const file = join(folder, 'a.tfstate');
    const clock = vi.spyOn(Date, 'now');
    onTestFinished(() => clock.mockRestore());
    const tokenAt = async (age: number) => {
      clock.mockReturnValue(statSync(file).ctimeMs + age);
      return (await source.state('a.tfstate'))!.token;
    };
    utimesSync(file, 1000, 1000);
    const [fresh, aged, later] = [await tokenAt(5), await tokenAt(3000), await tokenAt(9000)];
    expect([fresh === aged, aged === later]).toEqual([false, true]);
    clock.mockRestore();
    await expect
      .poll(async () => {
        writeFileSync(file, SECOND);
        utimesSync(file, 1000, 1000);
        return (await source.state('a.tfstate'))!.token!.replace(':fresh', '');
      })
      .not.toBe(aged);
  });

  describe('watch', () => {
    /** As the sync does, it lists again when it is told that anything may have changed. */
    async function watching(paths: string[], folders: number) {
      const { folder, source } = await folderWith(paths);
      const heard = new Set<string>();
      const stop = new AbortController();
      source.source.watch!((changed) => {
        const found = changed ? Promise.resolve(changed) : source.paths().catch(() => ['(missing)']);
        void found.then((all) => all.forEach((path) => heard.add(path)));
      }, stop.signal);
      onTestFinished(async () => {
        stop.abort();
        await vi.waitFor(() => expect(watches.open.size).toBe(0), 60_000);
      });
      await expect.poll(() => watches.open.size).toBe(folders);

      async function hears(path: string, change = () => writeFiles(folder, { [path]: SECOND })) {
        heard.clear();
        change();
        await expect.poll(() => [...heard]).toContain(path);
      }

      return { folder, source, heard, hears };
    }

    it('reports a state for its writes, its lock and its deletion, and nothing for other files', async () => {
      const { folder, heard, hears } = await watching(
        ['web/terraform.tfstate', 'db/terraform.tfstate', 'web/.terraform/x'],
        3,
      );
      const path = 'web/terraform.tfstate';
      writeFiles(folder, { 'web/main.tf': '', 'web/terraform.tfstate.backup': '' });
      await hears(path);
      expect([...heard]).toEqual([path]);
      await hears('db/terraform.tfstate', () => writeFiles(folder, { 'db/.terraform.tfstate.lock.info': '' }));
      await hears(path, () => rmSync(join(folder, path)));
    });

    it('follows folders that are made, moved and replaced', async () => {
      const { folder, source, hears } = await watching([], 1);
      await hears('a/b/one.tfstate');
      await hears('a/b/two.tfstate');
      await hears('moved/b/one.tfstate', () => renameSync(join(folder, 'a'), join(folder, 'moved')));
      await hears('moved/b/three.tfstate');

      await hears('(missing)', () => rmSync(folder, { recursive: true }));
      mkdirSync(folder);
      await source.list();
      await hears('again.tfstate');
    });

    it('goes on listing when watches run out, and takes them up when there are some again', async () => {
      watches.left = 1;
      const { source, hears } = await watching(['a/a.tfstate'], 1);
      expect(await source.list()).toMatchObject({ states: [{ path: 'a/a.tfstate' }], gaps: [] });
      watches.left = Infinity;
      await source.list();
      await hears('a/a.tfstate');
    });
  });
});

describeWith(['terraform'], 'local source, with Terraform', () => {
  it('follows real Terraform', async () => {
    const path = tempFolder();
    const backend = `backend "local" {\n path = "${path}/terraform.tfstate"\n workspace_dir = "${path}/terraform.tfstate.d"\n }`;
    const paths: [string, string] = ['terraform.tfstate', 'terraform.tfstate.d/staging/terraform.tfstate'];
    await followsTerraform({ backend, settings: { type: 'local', path }, paths });
  });
});
