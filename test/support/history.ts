// Three versions of a state and a plan, written by real Terraform, and a server that has seen them in turn.
import { mkdirSync, readFileSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { StoreLocation } from '../../terraboard-api/store/database.js';
import { tempFolder } from './files.js';
import { startKabang } from './kabang.js';
import { terraformWorkspace } from './terraform.js';

/** Everything secret in the story starts with this. */
export const SECRET = 'hunter2-marker';
export const LONG_NUMBER = '9007199254740993';

const CONFIGURATION = {
  'main.tf': `
    variable "port" { type = number }
    variable "disks" { type = number }
    variable "phrase" {
      type      = string
      sensitive = true
    }
    resource "terraform_data" "web" {
      input = { port = var.port, query = "a&b<c>", long = ${LONG_NUMBER} }
    }
    resource "terraform_data" "vault" { input = var.phrase }
    resource "terraform_data" "site" { for_each = toset(["blue"]) }
    module "db" {
      source = "./db"
      disks  = var.disks
    }
    output "url" { value = "https://web.example" }
    output "ports" { value = [22, var.port] }
    output "phrase" {
      value     = var.phrase
      sensitive = true
    }`,
  'db/main.tf': `
    variable "disks" { type = number }
    resource "terraform_data" "disk" { count = var.disks }`,
};

async function writeStory() {
  const terraform = await terraformWorkspace('terraform', CONFIGURATION);
  const variables = (port: number, disks: number) =>
    [`port=${port}`, `disks=${disks}`, `phrase=${SECRET}-${port}`].map((variable) => `-var=${variable}`);
  const state = () => readFileSync(terraform.statePath, 'utf8');

  await terraform.apply(...variables(8080, 1));
  const first = state();
  await terraform.plan('-out=tfplan', ...variables(9090, 2));
  const plan = await terraform.succeed(['show', '-json', 'tfplan']);
  await terraform.apply('tfplan');
  const second = state();
  await terraform.apply('-destroy', ...variables(9090, 2));
  const { lineage, terraform_version: release } = JSON.parse(first);
  return { first, plan, second, destroyed: state(), lineage: lineage as string, release: release as string };
}

let written: ReturnType<typeof writeStory> | undefined;

export function story() {
  return (written ??= writeStory());
}

export const TIMES = { first: '2025-03-01T09:00:00Z', second: '2025-03-02T10:00:00.12Z' };

/** The source `lab` holds the story's first two versions as prod/web.tfstate. `settings` is more YAML. */
export async function serveStory(location: StoreLocation, settings = '') {
  const folder = tempFolder();
  const home = tempFolder({
    'kabang.yaml': `sources: [{ name: lab, type: local, path: ${JSON.stringify(folder)} }]
settle-timeout: 1ms
log: { level: debug }
${settings}`,
  });
  const store = location.type === 'sqlite' ? ['--data-dir', location.folder!] : ['--database-url', location.url];
  const [server, told] = await Promise.all([
    startKabang(['serve', '--config', join(home, 'kabang.yaml'), ...store]),
    story(),
  ]);

  async function sync() {
    await server.get('/api/sync', { method: 'POST' });
  }

  /** Puts a file in place, whole and with its time, and waits until it has been read. */
  async function put(path: string, text: string, time = new Date().toISOString()) {
    const draft = join(home, 'draft');
    // A little more, so that the fraction is not rounded down to the millisecond before.
    const seconds = (Date.parse(time) + 0.1) / 1000;
    writeFileSync(draft, text);
    utimesSync(draft, seconds, seconds);
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    renameSync(draft, join(folder, path));
    await sync();
  }

  /** The status and the body of an answer that is not 200. */
  async function refusal(path: string, init?: RequestInit) {
    const response = await fetch(server.url + path, init);
    return { status: response.status, ...((await response.json()) as object) };
  }

  await put('prod/web.tfstate', told.first, TIMES.first);
  await put('prod/web.tfstate', told.second, TIMES.second);
  return { ...server, ...told, folder, sync, put, refusal };
}

export type StoryServer = Awaited<ReturnType<typeof serveStory>>;
