// A real apply that is caught half done, and then rolled back and deleted. The cases share a state, and run in order.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { createClient, type Client } from '../../../core/client/index.js';
import { faultsOf, openTab, PHONE, startBrowser } from '../../support/browser.js';
import { startKabang } from '../../support/kabang.js';
import { describeWith } from '../../support/programs.js';
import { terraformWorkspace, type Workspace } from '../../support/terraform.js';

const ID = 'lab/terraform.tfstate';

/** Release 2 removes a disk and adds another. While `gate` exists, that one is not ready and the five nodes wait. */
const CONFIGURATION = `
variable "release" { type = string }
resource "terraform_data" "disk" {
  for_each = toset([var.release])
  provisioner "local-exec" { command = "while [ -e gate ]; do sleep 0.1; done" }
}
resource "terraform_data" "node" {
  count = 5
  input = terraform_data.disk[var.release].id
}`;

describeWith(['terraform', 'chromium'], "a state's history", () => {
  let terraform: Workspace;
  let client: Client;
  let tab: Awaited<ReturnType<typeof openTab>>;
  let backup: Buffer;

  const newest = async () => (await client.sync(), (await client.timeline(ID)).entries[0]);
  const rows = () => tab.page.locator('.timeline > li').allInnerTexts();

  beforeAll(async () => {
    terraform = await terraformWorkspace('terraform', {
      'main.tf': CONFIGURATION,
      'kabang.yaml': 'sources: [{ name: lab, type: local, path: ., include: [terraform.tfstate] }]',
    });
    await terraform.apply('-var=release=1');
    backup = readFileSync(terraform.statePath);
    const args = ['serve', '--config', join(terraform.folder, 'kabang.yaml')];
    const [{ url }, browser] = await Promise.all([startKabang(args), startBrowser()]);
    client = createClient({ url });
    tab = await openTab(browser, url);
  });

  test('an apply is marked while it runs, and is one entry when it has ended', async () => {
    terraform.write({ gate: '' });
    const applying = terraform.apply('-var=release=2');
    // Whether the new disk is in the state by then depends on which of the two Terraform began with.
    const soFar = async () => (await client.sync(), (await client.diff(ID, { span: 'apply' })).counts);
    await expect.poll(soFar).toMatchObject({ changed: 0, removed: 1 });
    expect(await newest()).toMatchObject({ version: { settled: false } });
    await tab.visit(`/state?id=${ID}&tab=diff`);
    await expect.poll(tab.text).toContain('Caught in the middle of an apply');
    const { who } = (await client.state(ID)).lock!;
    rmSync(join(terraform.folder, 'gate'));
    await applying;

    const entry = await newest();
    expect(entry).toMatchObject({ type: 'version', version: { settled: true }, authors: [who] });
    // How much the last version alone changed depends on when Kabang looked, but the disk had gone before it.
    expect((await client.diff(ID)).counts.removed).toBe(0);
    expect((await client.diff(ID, { span: 'apply' })).counts).toEqual({ added: 1, changed: 5, removed: 1 });
    await expect.poll(tab.text).toMatch(/\+1 added\s+~5 changed\s+−1 removed/);
    expect(await tab.text()).not.toContain('Caught in the middle');

    await tab.visit(`/state?id=${ID}&tab=timeline`);
    expect(await rows()).toEqual([expect.stringMatching(/\+1.*~5.*−1.*on the way/s), expect.any(String)]);
    expect((await rows())[0]).toContain(`by ${who}`);
    expect(await tab.text()).not.toContain('mid-apply');
    await tab.page.getByText('on the way').click();
    await expect.poll(tab.text).toContain('mid-apply');
  });

  test('a rollback and a deletion go on top, and the apply stays as it was', async () => {
    writeFileSync(terraform.statePath, backup);
    await client.sync();
    rmSync(terraform.statePath);
    await client.sync();
    const expected = [/State deleted/, /restored.*\+1.*~5.*−1/s, /\+1.*~5.*−1.*mid-apply/s, /6 resources/];
    await expect.poll(rows).toEqual(expected.map((text) => expect.stringMatching(text)));
    await tab.page.setViewportSize(PHONE);
    expect(await faultsOf(tab.page)).toEqual([]);

    await tab.visit('/');
    expect(await tab.text()).toMatch(/Recent changes.*deleted.*restored/s);
    expect(tab.problems).toEqual([]);
  });
});
