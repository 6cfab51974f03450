// Adds the provider to a filesystem mirror: HOST/NAMESPACE/TYPE/VERSION/OS_ARCH/<executable>.
import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { PROVIDER_ADDRESSES, PROVIDER_NAME, PROVIDER_VERSION } from './address.js';

/** The extension stops a package.json in some folder above from making Node read it as an ES module. */
export const BUNDLE_NAME = `terraform-provider-${PROVIDER_NAME}_v${PROVIDER_VERSION}.cjs`;

const GO_ARCHITECTURES: Record<string, string> = { x64: 'amd64', ia32: '386', ppc64: 'ppc64le' };

/** This machine, as Terraform names it. */
export const PLATFORM = `${process.platform}_${GO_ARCHITECTURES[process.arch] ?? process.arch}`;

/** The one file serves every system with a shell, so a mirror made on a laptop also serves the runners. */
function platforms(): Set<string> {
  const common = ['darwin_amd64', 'darwin_arm64', 'linux_amd64', 'linux_arm64'];
  return new Set(process.platform === 'win32' ? common : [...common, PLATFORM]);
}

/** Where both CLIs look when their configuration has no `provider_installation` block. */
export function impliedMirror(): string {
  return join(homedir(), '.terraform.d', 'plugins');
}

function readBundle(): Buffer {
  const file = new URL(BUNDLE_NAME, import.meta.url);
  if (!existsSync(file))
    throw new Error(`this copy of Kabang lacks ${BUNDLE_NAME}. Install or build the package again.`);
  return readFileSync(file);
}

/** A lock file's checksum covers every file in the folder, so anything but the bundle alone is another package. */
function isInstalled(folder: string, bundle: Buffer): boolean {
  const files = existsSync(folder) ? readdirSync(folder) : [];
  if (files.length === 0) return false;
  if (files.join() === BUNDLE_NAME && bundle.equals(readFileSync(join(folder, BUNDLE_NAME)))) return true;
  throw new Error(
    `${folder} already holds a different version ${PROVIDER_VERSION}. Replacing it would break every lock file that ` +
      'records it. Install into another folder with --dir, or remove that one if nothing uses it.',
  );
}

/** Terraform may be reading the mirror, so a package appears whole, by a rename. */
function addPackage(folder: string, bundle: Buffer): void {
  // Its name is no version, so Terraform passes over it.
  const staging = join(folder, '..', '..', `.installing-${randomUUID()}`);
  mkdirSync(staging, { recursive: true });
  try {
    writeFileSync(join(staging, BUNDLE_NAME), bundle, { mode: 0o755, flush: true });
    mkdirSync(dirname(folder), { recursive: true });
    renameSync(staging, folder);
  } catch (error) {
    const lostRace = isInstalled(folder, bundle);
    if (!lostRace) throw error;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** Some ways of copying a mirror drop the execute bit. `init` then passes, and `plan` fails. */
function makeExecutable(file: string): void {
  const { mode } = statSync(file);
  if ((mode & 0o100) === 0) chmodSync(file, mode | 0o111);
}

/** Adds this version wherever it is missing, and says whether it was. A conflict is found before anything is written. */
export function installProvider(mirror: string): { added: boolean } {
  const bundle = readBundle();
  const folders = PROVIDER_ADDRESSES.flatMap((address) =>
    [...platforms()].map((platform) => join(mirror, address, PROVIDER_VERSION, platform)),
  );
  const missing = folders.filter((folder) => !isInstalled(folder, bundle));
  for (const folder of missing) addPackage(folder, bundle);
  for (const folder of folders) makeExecutable(join(folder, BUNDLE_NAME));
  return { added: missing.length > 0 };
}

/** The CLI configuration that takes this provider from `mirror`, and every other from its registry. */
export function installationStanza(mirror: string): string {
  const path = JSON.stringify(mirror);
  const addresses = `[\n${PROVIDER_ADDRESSES.map((address) => `      "${address}",\n`).join('')}    ]`;
  return `provider_installation {
  filesystem_mirror {
    path    = ${path}
    include = ${addresses}
  }
  direct {
    exclude = ${addresses}
  }
}`;
}
