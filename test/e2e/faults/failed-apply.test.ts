// Real runs of Terraform that take a host out of a state without meaning to remove it.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startKabang } from '../../support/kabang.js';
import { describeWith } from '../../support/programs.js';
import { terraformWorkspace } from '../../support/terraform.js';

const FLEET = `
variable "image" { default = "good" }
variable "note" { default = "" }
variable "hostname" { default = "web01" }

resource "terraform_data" "unrelated" { input = var.note }

resource "terraform_data" "image" {
  input            = var.image
  triggers_replace = var.image
}

resource "terraform_data" "vm" {
  triggers_replace = terraform_data.image.id
  provisioner "local-exec" { command = "test \${var.image} != broken && while test \${var.image} = slow -a -d /proc/$PPID; do sleep 0.1; done" }
  lifecycle {
    precondition {
      condition     = terraform_data.image.output != "refused"
      error_message = "The image is refused."
    }
  }
}

resource "terraform_data" "host" {
  input = {
    kabang_resource = "host", project = "shop", service = "web", application = "api"
    hostname        = var.hostname
  }
  triggers_replace = terraform_data.vm.id
}`;

async function served() {
  const terraform = await terraformWorkspace('terraform', { 'main.tf': FLEET });
  await terraform.apply();
  const server = await startKabang(['serve', terraform.folder]);
  async function published() {
    await server.get('/api/sync', { method: 'POST' });
    const { findings } = await server.get('/api/findings');
    const hosts = (await server.get('/api/hosts')).hosts.map(({ hostname }: any) => hostname);
    return { hosts, held: findings.some(({ code }: any) => code === 'removal-held') };
  }
  const lacksHost = () => !JSON.stringify(terraform.state().resources).includes('web01');
  return { terraform, server, published, lacksHost };
}

const HELD = { hosts: ['web01'], held: true };

describeWith(['terraform'], 'a host that Terraform took out of its state', () => {
  test.each([
    ['a provisioner', 'broken'],
    ['a precondition', 'refused'],
  ])('stays after %s failed, through a plan and an unrelated apply, until one succeeds', async (_, image) => {
    const { terraform, published, lacksHost } = await served();
    expect((await terraform.run(['apply', '-auto-approve', `-var=image=${image}`])).code).toBe(1);
    expect(lacksHost()).toBe(true);
    await terraform.plan();
    expect(await published()).toEqual(HELD);
    await terraform.apply('-var=note=changed', '-target=terraform_data.unrelated');
    expect(await published()).toEqual(HELD);
    await terraform.apply('-var=hostname=web02');
    expect(await published()).toEqual({ hosts: ['web02'], held: false });
    await terraform.apply('-destroy');
    expect(await published()).toEqual({ hosts: [], held: false });
  });

  test('stays after the run was killed, and a plan has taken and freed its lock', async () => {
    const { terraform, server, published } = await served();
    const run = terraform.start(['apply', '-auto-approve', '-var=image=slow']);
    await run.until(() => run.output.stdout.includes('Provisioning'));
    await run.stop('SIGKILL');
    expect((await published()).hosts).toEqual(['web01']);

    // It asks for approval, and holds the lock until it gets an answer.
    const next = terraform.start(['apply', '-input=true'], { stdio: 'pipe', env: { TF_INPUT: '1' } });
    await next.until(() => next.output.stdout.includes('Enter a value'));
    await server.get('/api/sync', { method: 'POST' });
    next.child.stdin!.end('no\n');
    await next.exited;
    expect(await published()).toEqual(HELD);
  });

  test('keeps its last valid form when its hostname, or all of it, becomes sensitive', async () => {
    const { terraform, server, published } = await served();
    for (const part of [/(?<=hostname +=) var.hostname/, /(?<=input =) \{.*?\}/s]) {
      terraform.write({ 'main.tf': FLEET.replace(part, ' sensitive($&)') });
      await terraform.apply();
      expect((await published()).hosts).toEqual(['web01']);
      expect((await server.get('/api/findings?code=invalid-field')).findings).not.toEqual([]);
    }
  });

  test('shows no gap while it moves to another state', async () => {
    const { terraform, server } = await served();
    const revisions: string[][] = [];
    const ending = new AbortController();
    const following = (async () => {
      for (let since = ''; ;) {
        const query = since && `&since=${since}&wait=60`;
        ({ revision: since } = await server.get(`/api/resources?view=discovery${query}`, { signal: ending.signal }));
        revisions.push((await server.get('/api/hosts')).hosts.map(({ hostname }: any) => hostname));
      }
    })().catch(() => {});

    let from = 'terraform.tfstate';
    for (const folder of ['a', 'z', 'm']) {
      mkdirSync(join(terraform.folder, folder));
      const to = `${folder}/terraform.tfstate`;
      await terraform.succeed([
        'state',
        'mv',
        `-state=${from}`,
        `-state-out=${to}`,
        'terraform_data.host',
        'terraform_data.host',
      ]);
      const places = async () => (await server.get('/api/hosts/web01')).applications.map(({ state }: any) => state);
      await expect.poll(places).toEqual([expect.stringContaining(to)]);
      from = to;
    }
    ending.abort();
    await following;
    expect(new Set(revisions.map(String))).toEqual(new Set(['web01']));
    expect((await server.get('/api/events?type=host.removed')).events).toEqual([]);
  });
});
