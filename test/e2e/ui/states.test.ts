// The pages of states, plans, comparisons and search, on one server. Each case has states of its own.
import { readFileSync, renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { createClient, type Client } from '../../../core/client/index.js';
import { faultsInBothLooks, openTab, startBrowser } from '../../support/browser.js';
import { ROOT, tempFolder, writeFiles } from '../../support/files.js';
import { startKabang } from '../../support/kabang.js';
import { describeWith } from '../../support/programs.js';
import { application, host, stateText, type Instance } from '../../support/states.js';
import { terraformWorkspace } from '../../support/terraform.js';

const CONFIGURATION = `
variable "release" { default = 1 }
variable "phrase" { sensitive = true }
resource "terraform_data" "vault" { input = var.phrase }
resource "terraform_data" "node" { triggers_replace = var.release }
resource "terraform_data" "disk" {
  lifecycle {
    precondition {
      condition     = var.release < 9
      error_message = "Too new."
    }
  }
}`;

const IMPORT = `
resource "terraform_data" "old" { input = "adopted" }
import {
  to = terraform_data.old
  id = "old-1"
}`;

const TIME = String.raw`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC`;
const thing = (name: string, attributes: Record<string, unknown>): Instance => ({ type: 'a_thing', name, attributes });

describeWith(['terraform', 'chromium'], 'the pages of states', () => {
  let folder: string;
  let url: string;
  let client: Client;
  let tab: Awaited<ReturnType<typeof openTab>>;

  const rows = () => tab.page.locator('tbody tr, .timeline > li').allInnerTexts();
  const fold = (address: string) => tab.page.locator('.fold', { hasText: address }).innerText();
  const badges = () => tab.page.locator('main .badge').allInnerTexts();
  const matching = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

  /** By way of another page, so that nothing of the last one is still on screen. */
  async function open(path: string) {
    await tab.open('/nowhere');
    await tab.open(path);
    return tab.text();
  }

  /** One version after the other. */
  async function put(id: string, ...texts: string[]) {
    for (const text of texts) {
      writeFiles(folder, { [`${id}.new`]: text });
      renameSync(join(folder, `${id}.new`), join(folder, id));
      await client.sync();
    }
  }

  const versions = (lineage: string, ...lists: Instance[][]) =>
    lists.map((instances, at) => stateText(instances, { lineage, serial: at + 1 }));

  const expectSound = async () => expect(await faultsInBothLooks(tab.page)).toEqual([]);

  beforeAll(async () => {
    const sources = ['lab', 'far'].map((name) => ({ name, type: 'local', path: name }));
    folder = tempFolder({
      'kabang.yaml': JSON.stringify({ sources, 'settle-timeout': '1ms' }),
      'lab/deposed.tfstate': readFileSync(join(ROOT, 'test/fixtures/states/deposed-tainted.tfstate'), 'utf8'),
      'far/away.tfstate': stateText([thing('a', { id: 'far-1' })], { lineage: 'far' }),
    });
    const [server, browser] = await Promise.all([
      startKabang(['serve', '--config', join(folder, 'kabang.yaml')]),
      startBrowser(),
    ]);
    url = server.url;
    client = createClient({ url });
    tab = await openTab(browser, url);
    await tab.visit('/states');
  });

  describe('plans of real Terraform, sent with no exit code', () => {
    const ID = 'lab/planned.tfstate';
    const ids: Record<string, number> = {};

    beforeAll(async () => {
      const terraform = await terraformWorkspace('terraform', { 'main.tf': CONFIGURATION });
      async function submit(name: string, place: object, ...args: string[]) {
        await terraform.plan('-out=tfplan', '-var=phrase=hunter2-old', ...args);
        const plan_json = await terraform.succeed(['show', '-json', 'tfplan']);
        ids[name] = (await client.submitPlan({ ...place, plan_json })).id;
      }
      await submit('first', { state: ID });
      await terraform.apply('tfplan');
      await put(ID, readFileSync(terraform.statePath, 'utf8'));
      const { lineage } = terraform.state();
      await submit('same', { lineage });
      await submit('targeted', { lineage }, '-var=release=2', '-target=terraform_data.disk');
      await submit('destroy', { lineage }, '-destroy');
      await submit('errored', { lineage }, '-var=release=9');
      terraform.write({ 'import.tf': IMPORT });
      await submit('mixed', { lineage }, '-var=release=2', '-var=phrase=hunter2-new', '-replace=terraform_data.disk');
      await put(ID, stateText([], { lineage: 'another' }));
    });

    test('have their own verdicts and counts, on the timeline too, whatever the lineage is by now', async () => {
      const plans = [
        /has changes.*~2.*±2.*←1/s,
        /failed/,
        /has changes.*−3/s,
        /partial, no changes/,
        /\d\s+no changes/,
        /has changes.*\+3/s,
      ];
      await open(`/plans?state=${ID}`);
      expect(await rows()).toEqual(matching(...plans));
      for (const row of await rows()) expect(row).toContain(ID);
      await expectSound();
      await open(`/state?id=${ID}&tab=timeline`);
      expect((await rows()).filter((row) => row.startsWith('plan'))).toEqual(matching(...plans));
      expect(await open(`/plan?id=${ids.errored}`)).toContain('Planning failed.');
    });

    test('say why something is replaced, that an import also changes, and that a secret changes', async () => {
      await open(`/plan?id=${ids.mixed}`);
      expect(await fold('terraform_data.node')).toContain('because triggers_replace cannot be changed in place');
      expect(await fold('terraform_data.disk')).toContain('because its replacement was asked for');
      expect(await fold('terraform_data.old')).toMatch(/imported from old-1\s+to change.*"adopted"/s);
      expect(await fold('terraform_data.vault')).toMatch(/input secret changes/);
      await expectSound();
      expect(await open(`/plan?id=${ids.mixed}&tab=json`)).toMatch(/^(?!.*hunter2).*"resource_changes"/s);
    });
  });

  test('a large plan is downloaded as the plan, and one that names no state says how to', async () => {
    const change = { actions: ['create'], after: { text: 'word '.repeat(250_000) } };
    const plan = { format_version: '1.2', resource_changes: [{ address: 'a.b', change }] };
    const { id } = await client.submitPlan({ plan_json: plan });
    expect(await open(`/plan?id=${id}&tab=json`)).toMatch(/"state": "source\/path".*too much JSON/s);
    const [download] = await Promise.all([
      tab.page.waitForEvent('download'),
      tab.page.getByText('Download JSON').last().click(),
    ]);
    expect(JSON.parse(readFileSync(await download.path(), 'utf8'))).toEqual(plan);
  });

  test('a comparison says that it leaves out secrets', async () => {
    await put(
      'lab/secret.tfstate',
      ...versions('secret', ...['old', 'new'].map((age) => [thing('db', { password: `hunter2-${age}` })])),
    );
    const text = await open('/state?id=lab/secret.tfstate&tab=diff');
    expect(text).toMatch(/Secrets are not compared.*A password or a key may still have changed/s);
    expect(await open('/state?id=lab/secret.tfstate&tab=timeline')).toContain('no visible resource change');
  });

  test('a change at the end of a line can be seen', async () => {
    const before = { last: 'a\nb', only: 'b', windows: 'a\nb\n', space: 'a\nb\n' };
    const after = { last: 'a\nb\n', only: 'b\n', windows: 'a\nb\r\n', space: 'a\nb \n' };
    await put('lab/ends.tfstate', ...versions('ends', [thing('file', before)], [thing('file', after)]));
    await open('/state?id=lab/ends.tfstate&tab=diff');
    const unended = 'b (no newline at the end)';
    expect(await tab.page.locator('.side.removed code').allInnerTexts()).toEqual([unended, unended, 'b', 'b']);
    expect(await tab.page.locator('.side.added code').allInnerTexts()).toEqual(['b', 'b', 'b·', 'b\\r']);
  });

  test('an earlier version has its own summary, and one that does not exist leaves the picker', async () => {
    const id = 'lab/grown.tfstate';
    await put(id, ...versions('grown', [thing('a', {})], [thing('a', {}), thing('b', {})]));
    const [, first] = (await client.versions(id)).versions;
    const earlier = /Version\s+serial 1 earlier.*Resources\s+1\s.*The current version is serial 2/s;
    expect(await open(`/state?id=${id}&version=${first!.id}`)).toMatch(earlier);

    for (const query of ['tab=diff&from=99999', 'version=x', 'version=99999']) {
      expect(await open(`/state?id=${id}&${query}`)).toContain('This state has no such version');
    }
    await tab.page.getByLabel('Version', { exact: true }).selectOption(String(first!.id));
    await expect.poll(tab.text).toMatch(earlier);
  });

  test.each([
    ['unreadable', 'Unreadable', (id: string) => put(id, '{"version": 4, "resources": [')],
    ['missing', 'Missing', (id: string) => rm(join(folder, id))],
    ['gone', 'Gone', (id: string) => rm(join(folder, id))],
  ])('a state that is %s says since when, is not called current, and is found', async (name, word, spoil) => {
    const id = `lab/${name}.tfstate`;
    // A state that vanishes stays missing for as long as it has a declaration.
    await put(id, ...versions(name, name === 'missing' ? [application(), host('kept')] : [thing('a', {})]));
    await spoil(id);
    await expect
      .poll(async () => (await client.sync(), (await client.state(id)).status))
      .toBe(name.replace('unreadable', 'failed'));

    const since = new RegExp(`${word} since ${TIME}: \\w`);
    for (const view of ['', '&tab=timeline', '&tab=diff']) {
      expect(await open(`/state?id=${id}${view}`)).toMatch(since);
      expect(await tab.text()).toMatch(/^(?!.*current).*serial 1 last read/s);
    }
    await open(`/states?q=${name}.tfstate+`);
    expect(await rows()).toEqual(matching(since));
    await tab.page.getByRole('button', { name: 'Search', exact: true }).click();
    await tab.page.getByRole('combobox', { name: 'Search by name' }).fill(id);
    await tab.page.getByRole('option', { name: `${id} ${name.replace('unreadable', 'failed')}` }).click();
    await expect.poll(() => tab.page.url()).toContain(`/state?id=${id}`);
  });

  test('a state whose source is cut off is not called current either', async () => {
    await open('/state?id=far/away.tfstate');
    expect(await badges()).toEqual(['loaded', 'current']);
    renameSync(join(folder, 'far'), join(folder, 'farther'));
    await fetch(`${url}/api/sync`, { method: 'POST' });
    try {
      await expect.poll(badges).toEqual(['cut off', 'last read']);
      expect(await tab.text()).toMatch(new RegExp(`Its source has not been read since ${TIME}`));
    } finally {
      renameSync(join(folder, 'farther'), join(folder, 'far'));
    }
  });

  test('a whole address matches whole, the match is marked, and history is dated and newest first', async () => {
    const rules = [...Array.from({ length: 99 }, (_, at) => `10.0.0.${at + 100}/32`), '10.0.0.2/32'];
    const others = [thing('near', { ip: '10.0.0.20' }), thing('also_near', { ip: '110.0.0.2' })];
    await put(
      'lab/net.tfstate',
      ...versions('net', [...others, thing('before', { ip: '10.0.0.2' })], [...others, thing('wall', { rules })]),
    );
    await open('/search?value=10.0.0.2+');
    expect(await rows()).toEqual(matching(/a_thing\.wall.*\[99\] = "10\.0\.0\.2\/32"/s));
    expect(await tab.page.locator('td mark').allInnerTexts()).toEqual(['10.0.0.2']);

    await open('/search?value=10.0.0.2&history=true');
    expect(await rows()).toEqual(
      matching(new RegExp(`wall current\\s.*${TIME}`), new RegExp(`before\\s+lab.*${TIME}`)),
    );
    await expectSound();
  });

  test('a deposed object is found and shown, marked, and compared', async () => {
    const state = JSON.parse(readFileSync(join(folder, 'lab/deposed.tfstate'), 'utf8'));
    const block = state.resources.find(({ instances }: any) => instances.some((each: any) => each.deposed));
    const { deposed, attributes } = block.instances.find((each: any) => each.deposed);
    await open(`/search?key=id&value=${attributes.id}`);
    expect(await rows()).toEqual(matching(new RegExp(`deposed ${deposed}`)));
    await tab.page.locator('td a').click();
    await expect.poll(() => fold(`deposed ${deposed}`)).toContain(attributes.id);
    await expectSound();

    block.instances = block.instances.filter((each: any) => !each.deposed);
    await put('lab/deposed.tfstate', JSON.stringify({ ...state, serial: state.serial + 1 }));
    expect(await open('/state?id=lab/deposed.tfstate&tab=diff')).toMatch(
      new RegExp(`−1 removed.*deposed object ${deposed}`, 's'),
    );
    expect(await open('/')).toMatch(/lab\/deposed\.tfstate\s+serial[^\n]*\s+−1/);
  });

  test('a page past the end says so', async () => {
    const { id } = await client.submitPlan({ plan_json: { resource_changes: [{ change: { actions: ['create'] } }] } });
    const tabs = ['', '&tab=timeline', '&tab=diff'].map((view) => `/state?id=far/away.tfstate${view}&`);
    for (const path of ['/states?', '/plans?', `/plan?id=${id}&`, '/search?key=id&', ...tabs]) {
      expect(await open(`${path}page=999`), path).toMatch(/There is no page 999.*Go to the last page/s);
    }
  });
});
