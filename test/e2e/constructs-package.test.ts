// The examples, in a project outside the checkout that has installed the tarball of `kabang-constructs`.
import { cpSync, readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { declaredId, readDeclaration } from '../../core/model/carriers.js';
import { ROOT, tempFolder, writeFiles } from '../support/files.js';
import { installPackage, npm, packConstructs } from '../support/package.js';
import { run, succeed } from '../support/processes.js';
import { describeWith } from '../support/programs.js';
import { terraformWorkspace } from '../support/terraform.js';

const API = 'shop/web/api';
const NULL_BINDING = '@cdktf/provider-null';

/** Each line would be an error if the types were `any`. */
const MISUSE = `
import { Application, type AddHostProps, type HostProps } from 'kabang-constructs/LIBRARY';
declare const application: Application;
// @ts-expect-error A host needs its application's names.
export const host: HostProps = { hostname: 'web01' };
// @ts-expect-error addHost gives them.
export const added: AddHostProps = { hostname: 'web01', project: 'shop' };
// @ts-expect-error There is no such carrier.
application.addHost('web01', { hostname: 'web01', carrier: 'null' });
// @ts-expect-error The resource has its library's type.
application.resource.overrideLogicalId(1);
application.addHost('web01', { hostname: 'web01', dependsOn: [application] }).resource.moveFromId('a.b');
`;

async function applied(folder: string, statePath = join(folder, 'terraform.tfstate')) {
  await (await terraformWorkspace('terraform', {}, { folder })).apply();
  const declarations = JSON.parse(readFileSync(statePath, 'utf8')).resources.flatMap((resource: any) =>
    resource.instances.map(({ attributes }: any) => readDeclaration({ ...resource, attributes })),
  );
  expect(declarations.flatMap(({ problems }: any) => problems)).toEqual([]);
  return declarations.map(declaredId);
}

describeWith(['terraform', 'terraform-provider-null'], 'the installed package', () => {
  let tarball: string;
  let project: string;

  beforeAll(async () => {
    tarball = await packConstructs();
    ({ folder: project } = await installPackage({
      from: tarball,
      packages: ['cdktf', NULL_BINDING, 'cdktn', 'constructs'],
    }));
  });

  test('is under 1 MB, and brings no other package', () => {
    const folder = join(project, 'node_modules/kabang-constructs');
    const sizes = readdirSync(folder, { recursive: true }).map((path) => statSync(join(folder, String(path))).size);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(1e6);
    const lock = JSON.parse(readFileSync(join(project, 'package-lock.json'), 'utf8'));
    expect(lock.packages['node_modules/kabang-constructs']).not.toHaveProperty('dependencies');
  });

  // npm heeds what an optional peer asks for even if it is absent, so `cdktn` stands only in peerDependenciesMeta.
  test('installs beside a version of constructs that CDKTF accepts and CDK Terrain does not', async () => {
    const dependencies = { cdktf: '0.21.0', constructs: '10.8.1' };
    const folder = tempFolder({ 'package.json': JSON.stringify({ dependencies }) });
    await npm(['install', '--package-lock-only', tarball], folder);
    const { packages } = JSON.parse(readFileSync(join(folder, 'package-lock.json'), 'utf8'));
    expect(packages).toHaveProperty(['node_modules/kabang-constructs']);
    expect(packages).not.toHaveProperty(['node_modules/cdktn']);
  });

  /** One installation serves all tests; each takes away what its user would not have. */
  function without(...packages: string[]) {
    for (const name of packages) {
      const path = join(project, 'node_modules', name);
      renameSync(path, `${path}.away`);
      onTestFinished(() => renameSync(`${path}.away`, path));
    }
  }

  /** Type-checks an example, the package's declarations included, and runs it. Gives what applies one of its stacks. */
  async function synthesiseExample(library: string, type: 'commonjs' | 'module') {
    const folder = join(project, library);
    cpSync(join(ROOT, 'examples', library), folder, { recursive: true });
    const typeRoots = [join(ROOT, 'node_modules/@types')];
    writeFiles(folder, {
      'misuse.ts': MISUSE.replace('LIBRARY', library),
      'package.json': JSON.stringify({ type }),
      'tsconfig.json': JSON.stringify({
        compilerOptions: { strict: true, module: 'nodenext', lib: ['es2022'], types: ['node'], typeRoots },
      }),
    });
    await succeed(join(ROOT, 'node_modules/.bin/tsc'), [], { cwd: folder });
    // Like Jest, which `cdktf init` sets up, this Node cannot require an ES module.
    await succeed(process.execPath, ['--no-experimental-require-module', 'main.js'], { cwd: folder });
    return (stack: string) =>
      applied(join(folder, 'cdktf.out/stacks', stack), join(folder, `terraform.${stack}.tfstate`));
  }

  test('runs the CDKTF example as CommonJS, without CDK Terrain or the null binding', async () => {
    without('cdktn', NULL_BINDING);
    const apply = await synthesiseExample('cdktf', 'commonjs');
    expect(await apply('shop')).toEqual([API, ...[1, 2, 3].map((each) => `${API}/shop-api-0${each}`)]);
  });

  test('runs the CDK Terrain example as an ES module, without CDKTF', async () => {
    without('cdktf', NULL_BINDING);
    const apply = await synthesiseExample('cdktn', 'module');
    expect(await apply('applications')).toEqual([API]);
    expect(await apply('machines')).toEqual([`${API}/shop-api-0`, `${API}/shop-api-1`]);
  });

  test('asks for the null binding only on its carrier', async () => {
    without(NULL_BINDING);
    const script = `
      const stack = new (require('cdktf').TerraformStack)(new (require('cdktf').App)(), 'shop');
      for (const carrier of ['terraform_data', 'provider', 'null_resource']) {
        console.log(new (require('kabang-constructs/cdktf').Application)(stack, carrier, { carrier }).carrier);
      }`;
    const { stdout, stderr } = await run(process.execPath, ['--input-type=commonjs', '-e', script], { cwd: project });
    expect(stdout).toBe('terraform_data\nprovider\n');
    expect(stderr).toContain(`Run "npm install ${NULL_BINDING}"`);
  });
});
