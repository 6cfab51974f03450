// The package as users install it: with no checkout and no development dependency within reach.
import { cpSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, it } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { BUNDLE_NAME } from '../../provider/install.js';
import { ROOT, tempFolder, writeFiles } from '../support/files.js';
import { installPackage, packTarball } from '../support/package.js';
import { start, succeed } from '../support/processes.js';
import { describeWith } from '../support/programs.js';
import { terraformWorkspace } from '../support/terraform.js';

/** The build uses none of these, and npm would spend long unpacking them first. */
const TEST_TOOLS = /^(azurite|axe-core|fast-check|oxlint.*|playwright-core|prettier|vitest)$/;

/** A repository of the working tree, so that changes are tested before they are committed. */
async function gitUrl() {
  const repository = tempFolder();
  const generated = ['.git', '.tools', 'dist', 'node_modules'];
  cpSync(ROOT, repository, { recursive: true, filter: (path) => !generated.includes(relative(ROOT, path)) });
  const devDependencies = Object.fromEntries(
    Object.entries(manifest.devDependencies).filter(([name]) => !TEST_TOOLS.test(name)),
  );
  writeFiles(repository, { 'package.json': JSON.stringify({ ...manifest, devDependencies }) });
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '--all'], [...author, 'commit', '--message=Test']]) {
    await succeed('git', args, { cwd: repository, env: { GIT_CONFIG_GLOBAL: '/dev/null' } });
  }
  return `git+${pathToFileURL(repository).href}`;
}

for (const [origin, locate] of Object.entries({ 'a tarball': packTarball, 'a git URL': gitUrl })) {
  describeWith(['terraform'], `the package, installed from ${origin}`, () => {
    let project: Awaited<ReturnType<typeof installPackage>>;

    // From git, npm installs the development dependencies and builds before it installs the rest.
    beforeAll(async () => {
      project = await installPackage({ from: await locate() });
    }, 600_000);

    it('has the very provider of this checkout, so that lock files agree', () => {
      const bundleIn = (folder: string) => readFileSync(join(folder, 'dist/provider', BUNDLE_NAME));
      expect(bundleIn(join(project.folder, 'node_modules/kabang')).equals(bundleIn(ROOT))).toBe(true);
    });

    it('has the constructs too', async () => {
      const script = `for (const name of ['cdktf', 'cdktn']) console.log(require('kabang/' + name).Application.name)`;
      const options = { cwd: project.folder, env: { NODE_PATH: join(ROOT, 'node_modules') } };
      const printed = await succeed(process.execPath, ['--input-type=commonjs', '-e', script], options);
      expect(printed).toBe('Application\nApplication\n');
    });

    it('runs the module example on the module that it ships', async () => {
      const folder = join(project.folder, 'node_modules/kabang/examples/module');
      cpSync(join(ROOT, 'examples/module/main.tf'), join(folder, 'main.tf'));
      await (await terraformWorkspace('terraform', {}, { folder })).apply();
      expect(await succeed(project.bin('kabang'), ['hosts', folder])).toMatch(/shop-api-01[^]*shop-api-02/);
    });

    it('takes a declaration from Terraform to both consumers', async () => {
      const mirror = join(project.folder, 'mirror');
      await succeed(project.bin('kabang'), ['provider', 'install', '--dir', mirror]);
      const files = { 'main.tf': readFileSync(join(ROOT, 'examples/fleet/dev/main.tf'), 'utf8') };
      await (await terraformWorkspace('terraform', files, { mirror, folder: join(project.folder, 'dev') })).apply();

      const server = start(project.bin('kabang'), ['serve', 'dev', '--listen', '127.0.0.1:0'], { cwd: project.folder });
      const url = await server.until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(server.output.stderr)?.[0]);
      const hosts = ['openbanking-api-dev-01', 'openbanking-api-dev-02'];
      await expect.poll(async () => (await fetch(`${url}/http-sd`)).json()).toMatchObject([{ targets: hosts }]);
      const inventory = await succeed(project.bin('kabang-inventory'), ['--list'], { env: { TERRABOARD_URL: url } });
      expect(JSON.parse(inventory).account_nginx.hosts).toEqual(hosts);
      expect(await server.stop()).toBe(0);
    });
  });
}
