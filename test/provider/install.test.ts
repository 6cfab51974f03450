import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { PROVIDER_SOURCE, PROVIDER_VERSION } from '../../provider/address.js';
import { BUNDLE_NAME, PLATFORM } from '../../provider/install.js';
import { afterFile } from '../support/cleanup.js';
import { ROOT, tempFolder } from '../support/files.js';
import { kabang } from '../support/kabang.js';
import { describeWith } from '../support/programs.js';
import { CLIS, terraformWorkspace } from '../support/terraform.js';

const BUNDLE = readFileSync(join(ROOT, 'dist/provider', BUNDLE_NAME));
const PACKAGE = `${PROVIDER_SOURCE}/${PROVIDER_VERSION}/${PLATFORM}`;
const LAST_PACKAGE = `registry.opentofu.org/hashicorp/kabang-resource/${PROVIDER_VERSION}/${PLATFORM}`;

const install = (mirror: string) => kabang(['provider', 'install', '--dir', mirror]);
const entriesOf = (folder: string) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
const filesOf = (folder: string) => entriesOf(folder).filter((path) => statSync(join(folder, path)).isFile());

describe('kabang provider install', () => {
  it('adds one file under each address and platform, even when several run at once', async () => {
    const mirror = join(tempFolder(), 'new/mirror');
    const results = await Promise.all([install(mirror), install(mirror), install(mirror)]);
    expect(results.map(({ code, stderr }) => [code, stderr])).toEqual(Array.from({ length: 3 }, () => [0, '']));
    const expected = [
      'kabang.internal/kabang',
      'registry.opentofu.org/hashicorp',
      'registry.terraform.io/hashicorp',
    ].flatMap((namespace) =>
      ['darwin_amd64', 'darwin_arm64', 'linux_amd64', 'linux_arm64'].map(
        (platform) => `${namespace}/kabang-resource/${PROVIDER_VERSION}/${platform}/${BUNDLE_NAME}`,
      ),
    );
    expect(filesOf(mirror)).toEqual(expected);
    expect(expected.filter((path) => !BUNDLE.equals(readFileSync(join(mirror, path))))).toEqual([]);
    expect(entriesOf(mirror).filter((path) => path.includes('installing'))).toEqual([]);
  });

  it('keeps other versions, leaves its own alone, and mends what a copy lost', async () => {
    const older = `${PROVIDER_SOURCE}/0.0.1/${PLATFORM}/terraform-provider-kabang-resource`;
    const mirror = tempFolder({ [older]: 'older' });
    const executable = join(mirror, PACKAGE, BUNDLE_NAME);
    expect((await install(mirror)).stdout).toContain('is now installed');
    const { ino, mode } = statSync(executable);
    expect((await install(mirror)).stdout).toContain('is already installed');

    chmodSync(executable, 0o644);
    rmSync(join(mirror, LAST_PACKAGE, BUNDLE_NAME));
    expect((await install(mirror)).code).toBe(0);
    expect(statSync(executable).ino).toBe(ino);
    expect([mode & 0o100, statSync(executable).mode & 0o100]).toEqual([0o100, 0o100]);
    expect(readFileSync(join(mirror, LAST_PACKAGE, BUNDLE_NAME)).equals(BUNDLE)).toBe(true);
    expect(readFileSync(join(mirror, older), 'utf8')).toBe('older');
  });

  it.each([BUNDLE_NAME, 'terraform-provider-kabang-resource'])(
    'writes nothing if a different %s has its version',
    async (name) => {
      const mirror = tempFolder({ [`${LAST_PACKAGE}/${name}`]: 'different' });
      const before = entriesOf(mirror);
      const { code, stderr } = await install(mirror);
      expect(code).toBe(1);
      expect(stderr).toContain(`${join(mirror, LAST_PACKAGE)} already holds a different version`);
      expect(entriesOf(mirror)).toEqual(before);
      expect(readFileSync(join(mirror, LAST_PACKAGE, name), 'utf8')).toBe('different');
    },
  );

  it('explains a folder that cannot be used', async () => {
    const file = join(tempFolder({ file: '' }), 'file');
    expect(await install(file)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`cannot install into ${file}`),
    });
    expect(await install('')).toMatchObject({ code: 2, stderr: expect.stringContaining('--dir is empty') });
  });
});

const NAMES = 'project = "p"\nservice = "s"\napplication = "a"';
const WITH_AND_WITHOUT_SOURCE = {
  // In a project of ES modules, a bundle with any other extension would not start.
  'package.json': '{"type": "module"}',
  'main.tf': `
    terraform {
      required_providers {
        kabang-resource = { source = "${PROVIDER_SOURCE}" }
      }
    }
    resource "kabang-resource_application" "a" {\n${NAMES}\n}
    module "hosts" { source = "./hosts" }`,
  'hosts/main.tf': `resource "kabang-resource_host" "h" {\n${NAMES}\nhostname = "h"\n}`,
};

/** A proxy that passes nothing on: a CLI that wanted a registry would be stopped and counted here. */
async function deadEnd() {
  const seen = { connections: 0 };
  const server = createServer((socket) => socket.destroy()).on('connection', () => seen.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterFile(() => server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { seen, env: { HTTPS_PROXY: url, https_proxy: url, NO_PROXY: undefined, no_proxy: undefined } };
}

for (const cli of CLIS) {
  describeWith([cli], `${cli} finds the installed provider`, () => {
    it('in the home folder, with no CLI configuration and no registry', async () => {
      const proxy = await deadEnd();
      const home = tempFolder();
      const env = { ...proxy.env, HOME: home, XDG_CONFIG_HOME: join(home, '.config'), TF_CLI_CONFIG_FILE: undefined };
      expect((await kabang(['provider', 'install'], { env })).code).toBe(0);
      const workspace = await terraformWorkspace(cli, WITH_AND_WITHOUT_SOURCE, { env, mirror: '' });
      expect(await workspace.apply()).toContain('2 added');
      expect(proxy.seen.connections).toBe(0);
    });

    it('through the printed stanza, with one checksum for every address and platform', async () => {
      const proxy = await deadEnd();
      const mirror = join(tempFolder(), 'my "mirror"');
      const { stdout } = await install(mirror);
      const home = tempFolder({ 'cli.tfrc': stdout.slice(stdout.indexOf('provider_installation {')) });
      const env = { ...proxy.env, TF_CLI_CONFIG_FILE: join(home, 'cli.tfrc') };
      const workspace = await terraformWorkspace(cli, WITH_AND_WITHOUT_SOURCE, { env, mirror: '' });
      await workspace.init();
      await workspace.succeed([
        'providers',
        'lock',
        `-fs-mirror=${mirror}`,
        '-platform=darwin_arm64',
        '-platform=linux_arm64',
      ]);
      const checksums = readFileSync(join(workspace.folder, '.terraform.lock.hcl'), 'utf8').match(/h1:[^"]+/g)!;
      expect(checksums).toEqual([checksums[0], checksums[0]]);
      expect(proxy.seen.connections).toBe(0);
    });
  });
}
