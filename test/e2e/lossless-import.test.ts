// Generated inventories are imported, applied and served. Real Ansible must see the same before and after.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { importPaths } from '../../migrate/import/import.js';
import { ansible, ANSIBLES } from '../support/ansible.js';
import { ROOT, tempFolder } from '../support/files.js';
import { generatedInventories } from '../support/generated-inventories.js';
import { kabang, startKabang } from '../support/kabang.js';
import { describeWith } from '../support/programs.js';
import { terraformWorkspace } from '../support/terraform.js';

const COUNT = Number(process.env.INVENTORIES ?? 12);

describeWith(['terraform', ...ANSIBLES], 'generated inventories', () => {
  const root = tempFolder();
  const cases = generatedInventories(COUNT).map(({ inventory, files }, at) => ({
    project: `c${at}`,
    files,
    source: join(tempFolder(files), inventory),
    out: join(root, `c${at}`),
    script: join(root, `c${at}.sh`),
  }));
  let imports: any[];
  let state: string;

  beforeAll(async () => {
    imports = cases.map(({ source, project, out }) => importPaths([source], { project, out }).data);
    const modules = cases.map(({ project }) => `module "${project}" {\n  source = "./${project}"\n}\n`);
    const workspace = await terraformWorkspace('terraform', { 'main.tf': modules.join('\n') }, { folder: root });
    await workspace.succeed(['fmt', '-check', '-diff', '-recursive']);
    await workspace.apply();
    state = workspace.statePath;
    const { url } = await startKabang(['serve', state]);
    for (const { project, script } of cases) {
      const answer = await (await fetch(`${url}/inventory?project=${project}`)).text();
      writeFileSync(script, `#!/bin/sh\n/bin/cat <<'END'\n${answer}END\n`, { mode: 0o755 });
    }
  });

  test('import reports no loss, and keeps secrets out of the state', () => {
    expect(imports.flatMap(({ lost }) => Object.values(lost).flat())).toEqual([]);
    expect(JSON.stringify(imports) + readFileSync(state, 'utf8')).not.toMatch(/hunter2|ANSIBLE_VAULT/);
  });

  test('no project has a finding', async () => {
    const { stdout } = await kabang(['check', state, '--json']);
    expect(JSON.parse(stdout).findings.filter(({ code }: any) => code !== 'group-conflict')).toEqual([]);
  });

  test.each(ANSIBLES)('%s sees the same hostvars and groups', async (name) => {
    const nowhere = tempFolder();
    const asked = cases.flatMap(({ source, script, out }) => [
      [source, nowhere],
      [script, join(out, 'ansible')],
    ]);
    const list = join(tempFolder({ 'cases.json': JSON.stringify(asked) }), 'cases.json');
    const viewer = join(ROOT, 'test/support/inventory-view.py');
    const env = {
      ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED: '1',
      ANSIBLE_VAULT_PASSWORD_FILE: join(tempFolder({ password: 'example' }), 'password'),
    };
    const { code, stdout, stderr } = await ansible(name).command('python3', [viewer, list], env);
    expect(code, stderr).toBe(0);
    const views = JSON.parse(stdout);

    for (const [at, { files }] of cases.entries()) {
      const [before, after] = views.slice(at * 2);
      const given = JSON.stringify(files, null, 1).replaceAll('\\n', '\n');
      expect(Object.keys(before.hostvars), given).not.toEqual(['localhost']);
      expect(after.hostvars, given).toEqual(before.hostvars);
      for (const [group, { hosts, children, ordered }] of Object.entries<any>(before.groups)) {
        const served = after.groups[group];
        expect(ordered ? served.hosts : served.hosts.sort(), `${group} of ${given}`).toEqual(
          ordered ? hosts : hosts.sort(),
        );
        if (group !== 'all' && group !== 'ungrouped') expect(served.children, given).toEqual(children);
      }
    }
  });
});
