import type { SpawnOptions } from 'node:child_process';
import { join } from 'node:path';
import { ROOT, tempFolder } from './files.js';
import { run, start } from './processes.js';

export const KABANG = join(ROOT, 'dist/cli/kabang.js');

/** Runs the built command line to its end. */
export function kabang(args: string[], options: SpawnOptions = {}) {
  return run(process.execPath, [KABANG, ...args], options);
}

/** Starts `kabang serve` or `kabang http-sd` on a free port, with a data folder of its own unless `args` name one. */
export async function startKabang(
  args: string[],
  { ready = true, via = [], ...options }: SpawnOptions & { ready?: boolean; via?: string[] } = {},
) {
  const listen = args.includes('--listen') ? [] : ['--listen', '127.0.0.1:0'];
  const data = args.includes('--data-dir') ? [] : ['--data-dir', tempFolder()];
  const [command, ...rest] = [...via, process.execPath, KABANG, ...args, ...listen, ...data];
  const started = start(command!, rest, options);
  const url = await started.until(() => /listening on (https?:\/\/[^\s"]+)/i.exec(started.output.stderr)?.[1]);
  if (ready) await started.until(async () => (await fetch(`${url}/readyz`)).ok);

  /** The JSON at `path`, which must answer 200. */
  async function get(path: string, init?: RequestInit): Promise<any> {
    const response = await fetch(url + path, init);
    if (response.status !== 200) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return response.json();
  }

  return { ...started, url, get };
}
