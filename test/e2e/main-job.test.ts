// The whole path on real programs: terraform apply, then Prometheus scrapes the hosts and Ansible groups them.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, it } from 'vitest';
import { ansible, KABANG_INVENTORY } from '../support/ansible.js';
import { tempFolder } from '../support/files.js';
import { startKabang } from '../support/kabang.js';
import { describeWith } from '../support/programs.js';
import { portLabelJob, startExporters, startPrometheus } from '../support/prometheus.js';
import { terraformWorkspace, type Workspace } from '../support/terraform.js';

/** A new image rebuilds every VM, and with it every host. While `gate` exists, the new VMs are still booting. */
const FLEET = `
variable "hosts" { type = map(string) }
variable "port" { type = number }
variable "image" { type = string }

resource "kabang-resource_application" "application" {
  project     = "openbanking"
  service     = "openbanking"
  application = "openbanking-api"
  accounts    = ["app", "consul", "nginx"]
  metrics = {
    "__meta_application_metrics_0" : var.port,
    "__meta_nginx_metrics" : 9913
  }
  ports       = ["80:nginx"]
  deployment  = "docker"
  description = "{{ 1+1 }}"
}

resource "terraform_data" "vm" {
  for_each         = var.hosts
  input            = { name = each.key, ip = each.value }
  triggers_replace = var.image
  provisioner "local-exec" { command = "while [ -e gate ]; do touch booting-\${each.key}-\${var.image}; echo; sleep 0.2; done" }
}

resource "kabang-resource_host" "host" {
  for_each    = terraform_data.vm
  hostname    = each.value.output.name
  ip          = each.value.output.ip
  project     = kabang-resource_application.application.project
  service     = kabang-resource_application.application.service
  application = kabang-resource_application.application.application
  zone        = "seoul"
  labels      = { image = var.image }
  lifecycle { replace_triggered_by = [terraform_data.vm[each.key].id] }
}`;

const PLAYBOOK = ['account_nginx', 'project_openbanking'].map((group) => ({
  hosts: group,
  gather_facts: false,
  tasks: [{ debug: { msg: `${group} {{ inventory_hostname }} {{ ansible_host }} {{ kabang_description }}` } }],
}));

// Only `localhost` resolves, so it alone is scraped by name.
const FIRST_HOSTS = { 'api-02': '127.0.0.2', 'api-03': '127.0.0.3', localhost: '127.0.0.1' };
const LATER_HOSTS = { 'api-02': '127.0.0.4', 'api-05': '127.0.0.5', localhost: '127.0.0.1' };
type Hosts = Record<string, string>;

describeWith(['terraform', 'prometheus', 'ansible-playbook'], 'a fleet that is declared once', () => {
  let terraform: Workspace;
  let server: Awaited<ReturnType<typeof startKabang>>;
  let prometheus: Awaited<ReturnType<typeof startPrometheus>>;
  let port: number;

  function declare(hosts: Hosts, image = 'v1') {
    terraform.write({ 'terraform.tfvars.json': JSON.stringify({ hosts, port, image }) });
  }

  async function expectScraped(hosts: Hosts) {
    const instances = Object.values(hosts)
      .map((ip) => `${ip}:${port}`)
      .sort();
    await expect
      .poll(async () => (await prometheus.targets('by-ip')).map(({ labels }) => labels.instance))
      .toEqual(instances);
    await expect.poll(() => prometheus.up('job="application_metrics", instance=~"127.*"')).toEqual(instances);
  }

  async function expectPlayed(hosts: Hosts) {
    const playbook = join(tempFolder({ 'site.yml': JSON.stringify(PLAYBOOK) }), 'site.yml');
    const { code, stdout, stderr } = await ansible().play(KABANG_INVENTORY, playbook, { TERRABOARD_URL: server.url });
    const said = [...stdout.matchAll(/"msg": "(.*)"/g)].map(([, message]) => message!);
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(stdout).not.toContain('WARNING');
    expect(said.sort()).toEqual(
      PLAYBOOK.flatMap((play) => Object.entries(hosts).map(([name, ip]) => `${play.hosts} ${name} ${ip} {{ 1+1 }}`)),
    );
  }

  const groups = (): Promise<{ targets: string[]; labels: Record<string, string> }[]> => server.get('/http-sd');
  const images = async () => (await groups()).map(({ labels }) => labels.__meta_kabang_label_image);
  const held = async () => (await server.get('/api/status')).sources[0].states[0].held;

  /** Every distinct answer, as its targets or its failure, that a client polling /http-sd gets during `work`. */
  async function answersDuring(work: () => Promise<void>) {
    const answers = new Set<string>();
    const working = work();
    const ended = working.then(
      () => true,
      () => true,
    );
    do {
      answers.add(
        await groups().then(
          (all) =>
            all
              .flatMap(({ targets }) => targets)
              .sort()
              .join(),
          String,
        ),
      );
    } while (!(await Promise.race([ended, sleep(10)])));
    await working;
    return [...answers];
  }

  /** Starts a rebuild, and waits until the state has no host left and the server has read it so. */
  async function rebuildHalfway(image: string) {
    declare(LATER_HOSTS, image);
    terraform.write({ gate: '' });
    const apply = terraform.start(['apply', '-auto-approve']);
    const isBooting = (name: string) => existsSync(join(terraform.folder, `booting-${name}-${image}`));
    await apply.until(() => Object.keys(LATER_HOSTS).every(isBooting));
    expect(JSON.stringify(terraform.state().resources)).not.toContain('hostname');
    await expect.poll(held).toBe(3);
    return { ...apply, openGate: () => rmSync(join(terraform.folder, 'gate')) };
  }

  beforeAll(async () => {
    ({ port } = await startExporters([1, 2, 3, 4, 5].map((last) => `127.0.0.${last}`)));
    terraform = await terraformWorkspace('terraform', { 'main.tf': FLEET });
    server = await startKabang(['serve', terraform.folder, '--interval', '1s']);
    const byName = portLabelJob('by-name', `${server.url}/http-sd`);
    const onlyLocalhost = { source_labels: ['__address__'], regex: 'localhost:.*', action: 'keep' };
    prometheus = await startPrometheus([
      portLabelJob('by-ip', `${server.url}/http-sd?address=ip`),
      { ...byName, relabel_configs: [...(byName.relabel_configs as object[]), onlyLocalhost] },
    ]);
    declare(FIRST_HOSTS);
    await terraform.apply();
  });

  it('is scraped by Prometheus', async () => {
    await expectScraped(FIRST_HOSTS);
    await expect.poll(() => prometheus.up('instance=~"localhost.*"')).toEqual([`localhost:${port}`]);
    expect(await prometheus.query('exporter_info{address="127.0.0.3"}')).toMatchObject([
      { labels: { instance: `127.0.0.3:${port}`, path: '/actuator/prometheus' } },
    ]);
    expect(await server.get('/api/findings')).toEqual({ findings: [] });
  });

  it('is grouped by Ansible, with no warning and its text untouched', async () => {
    await expectPlayed(FIRST_HOSTS);
  });

  it('shows in both when a host is added, changed or destroyed', async () => {
    declare(LATER_HOSTS);
    await terraform.apply();
    await expectScraped(LATER_HOSTS);
    await expectPlayed(LATER_HOSTS);
  });

  it('never shrinks while every host is being replaced', async () => {
    const answers = await answersDuring(async () => {
      const apply = await rebuildHalfway('v2');
      apply.openGate();
      expect((await apply.exited).stdout).toContain('6 added, 0 changed, 6 destroyed');
      await expect.poll(images).toEqual(['v2']);
    });
    expect(answers).toEqual(['api-02,api-05,localhost']);
  });

  it('never shrinks after Terraform is killed half-way', async () => {
    const answers = await answersDuring(async () => {
      const apply = await rebuildHalfway('v3');
      await apply.stop('SIGKILL');
      const lastCycle = async () => (await server.get('/api/status')).sources[0].last_success;
      // The first cycle to end may have begun before the kill.
      for (let cycles = 0; cycles < 2; cycles++) await expect.poll(lastCycle).not.toBe(await lastCycle());
      expect(await held()).toBe(3);
      await expectPlayed(LATER_HOSTS);

      apply.openGate();
      await terraform.apply();
      await expect.poll(images).toEqual(['v3']);
      await expect.poll(held).toBe(0);
    });
    expect(answers).toEqual(['api-02,api-05,localhost']);
  });

  it('is gone from both once it is destroyed', async () => {
    await terraform.apply('-destroy');
    await expect.poll(groups).toEqual([]);
    expect((await server.get('/inventory?allow_empty=true'))._meta.hostvars).toEqual({});
  });
});
