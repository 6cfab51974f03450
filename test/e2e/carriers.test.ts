// One fleet, declared in every way, applied by the real programs and served.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { readDeclaration, type Carrier } from '../../core/model/carriers.js';
import { readFields } from '../../core/model/read-fields.js';
import { exactKey } from '../../fleet/agreement.js';
import { CARRIERS, LIBRARIES, synthesise } from '../support/constructs.js';
import { ROOT, tempFolder, writeFiles } from '../support/files.js';
import { FLEET, fleetInConstructs, fleetInHcl, SEED_FILES } from '../support/fleet.js';
import { startKabang } from '../support/kabang.js';
import { describeWith } from '../support/programs.js';
import { CLIS, terraformWorkspace, type Cli, type Workspace } from '../support/terraform.js';

interface Way {
  name: string;
  carriers: readonly Carrier[];
  /** In the order in which they are applied. */
  prepare(): Promise<Workspace[]>;
}

function inHcl(cli: Cli): Way {
  async function prepare() {
    const workspace = await terraformWorkspace(cli, { ...SEED_FILES, 'main.tf': fleetInHcl('./kabang') });
    cpSync(join(ROOT, 'provider/module'), join(workspace.folder, 'kabang'), { recursive: true });
    return [workspace];
  }
  return { name: `hcl-${cli}`, carriers: ['provider', 'terraform_data'], prepare };
}

function inConstructs(name: keyof typeof LIBRARIES, format: 'json' | 'hcl', cli: Cli): Way {
  async function prepare() {
    const library = LIBRARIES[name];
    const stacks = synthesise(library, format, (app, folder) => fleetInConstructs(library, app, folder));
    return [
      await terraformWorkspace(cli, SEED_FILES, { folder: join(stacks, 'main') }),
      await terraformWorkspace(cli, {}, { folder: join(stacks, 'edge') }),
    ];
  }
  return { name: `${name}-${format}-${cli}`, carriers: CARRIERS, prepare };
}

// Each pair of library, format and program meets once.
const WAYS = [
  ...CLIS.map(inHcl),
  inConstructs('cdktf', 'json', 'terraform'),
  inConstructs('cdktf', 'hcl', 'tofu'),
  inConstructs('cdktn', 'json', 'tofu'),
  inConstructs('cdktn', 'hcl', 'terraform'),
];

function declarationsOf({ mode, type, instances }: any) {
  return instances.flatMap(({ attributes }: any) => readDeclaration({ mode, type, attributes }) ?? []);
}

/** The state without the declarations of other carriers: one apply stands for one on each. */
function narrowed(state: any, carrier: Carrier) {
  const resources = state.resources.filter((resource: any) =>
    declarationsOf(resource).every((declaration: any) => declaration.carrier === carrier),
  );
  return { ...state, resources };
}

function sorted(readings: { fields: unknown; problems: unknown }[]) {
  return readings.map(({ fields, problems }) => exactKey({ fields, problems })).sort();
}

describeWith([...CLIS, 'terraform-provider-null'], 'one fleet on every carrier', () => {
  const applied = new Map<Way, Workspace[]>();

  describe.each(WAYS)('$name', (way) => {
    beforeAll(async () => {
      const workspaces = await way.prepare();
      for (const workspace of workspaces) await workspace.apply();
      applied.set(way, workspaces);
    });

    test.each(way.carriers)('%s carries every value unchanged', (carrier) => {
      const resources = applied.get(way)!.flatMap((workspace) => narrowed(workspace.state(), carrier).resources);
      const expected = [
        ...FLEET.applications.map((fields) => readFields('application', fields)),
        ...FLEET.hosts.map((fields) => readFields('host', fields)),
        ...FLEET.groups.map((fields) => readFields('group', fields)),
      ];
      expect(expected.flatMap(({ problems }) => problems)).toEqual([]);
      expect(sorted(resources.flatMap(declarationsOf))).toEqual(sorted(expected));
    });

    test('a second plan shows no change', async () => {
      for (const workspace of applied.get(way)!) {
        expect(await workspace.plan()).toMatchObject({ code: 0 });
      }
    });
  });

  test('Prometheus and Ansible get the same answers from all of them', async () => {
    const root = tempFolder();
    const sources = WAYS.flatMap((way) =>
      way.carriers.map((carrier) => {
        const source = `${way.name}-${carrier}`;
        for (const [index, workspace] of applied.get(way)!.entries()) {
          writeFiles(root, { [`${source}/${index}.tfstate`]: JSON.stringify(narrowed(workspace.state(), carrier)) });
        }
        return source;
      }),
    );
    const server = await startKabang(['serve', ...sources.map((source) => join(root, source))]);

    async function answers(source: string) {
      const text = async (path: string) => (await fetch(`${server.url}${path}source=${source}`)).text();
      const inventory = await server.get(`/inventory?source=${source}`);
      for (const variables of Object.values<any>(inventory._meta.hostvars)) delete variables.kabang_state;
      const paths = ['/http-sd?', '/http-sd?per_host=true&address=ip&', '/http-sd/endpoints?', '/http-sd/probes?'];
      return { discovery: await Promise.all(paths.map(text)), inventory };
    }

    const first = await answers(sources[0]!);
    const hostnames = FLEET.hosts.map(({ hostname }) => hostname).sort();
    expect(
      JSON.parse(first.discovery[0]!)
        .flatMap(({ targets }: any) => targets)
        .sort(),
    ).toEqual(hostnames);
    expect(Object.keys(first.inventory._meta.hostvars).sort()).toEqual(hostnames);
    for (const source of sources) expect(await answers(source), source).toEqual(first);
  });
});
