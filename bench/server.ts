// What the benchmarks of the server share.
import { readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { tempFolder } from '../test/support/files.js';
import { startKabang } from '../test/support/kabang.js';
import { succeed } from '../test/support/processes.js';
import { milliseconds } from './report.js';

export type Server = Awaited<ReturnType<typeof startKabang>>;

/** Node parses extra certificates before it runs any code, which the floor does not pay for. */
export const PLAIN_NODE = { NODE_EXTRA_CA_CERTS: undefined };

export function benchFile(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}

/** The environment of a server that `stallSoFar` can ask. */
export const STALL_PROBE = { ...PLAIN_NODE, NODE_OPTIONS: `--import=${JSON.stringify(benchFile('stall-probe.js'))}` };

/** The event loop's longest stall since the last call, in milliseconds. */
export async function stallSoFar(server: Server): Promise<number> {
  server.output.stdout = '';
  server.child.kill('SIGUSR2');
  return Number(await server.until(() => server.output.stdout));
}

/** The second of two runs, so that it finds the files in the page cache, as the server does after it. */
export async function floorOf(folder: string): Promise<number> {
  const run = (): Promise<string> => succeed(process.execPath, [benchFile('floor.js'), folder]);
  return Number(await run().then(run));
}

export async function bytesAt(url: string): Promise<Buffer | undefined> {
  const response = await fetch(url, { headers: { 'accept-encoding': 'identity' } });
  const bytes = Buffer.from(await response.arrayBuffer());
  return response.ok ? bytes : undefined;
}

/** The time runs from the spawn to the last byte of the first `/http-sd`, which must list every host. */
export async function serveUntilAnswer(
  folder: string,
  hosts: number,
  data = tempFolder(),
  flags: string[] = [],
): Promise<{ server: Server; ms: number }> {
  const began = performance.now();
  const server = await startKabang(['serve', folder, '--data-dir', data, ...flags], { ready: false, env: PLAIN_NODE });
  let answer: Buffer | undefined;
  for (let askedAt = -Infinity; !answer; await pause(answer ? 0 : 5)) {
    if (server.child.exitCode !== null || server.child.signalCode) throw new Error(server.output.stderr);
    // Asking over and over would take a good part of a core from the server.
    if (performance.now() - askedAt < 1000 && !server.output.stderr.includes('read the source')) continue;
    askedAt = performance.now();
    answer = await bytesAt(`${server.url}/http-sd`);
  }
  const ms = performance.now() - began;
  const listed = (JSON.parse(answer.toString()) as { targets: string[] }[]).flatMap(({ targets }) => targets).length;
  if (listed !== hosts) throw new Error(`/http-sd lists ${listed} of ${hosts} hosts`);
  return { server, ms };
}

/** Of the whole process, threads included, in MB. Only Linux tells it this way. */
export function peakMemory({ child }: Server): number {
  return (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]) * 1024) / 1e6;
}

const POLL_MS = 5;

/** The longest that a poll waits during some work. That covers a blocked event loop, and a request that is kept back. */
export async function longestPoll(poll: () => Promise<unknown>, work: () => Promise<unknown>): Promise<number> {
  const polling = { isDone: false, longest: 0 };
  async function pollAll(): Promise<void> {
    for (; !polling.isDone; await pause(POLL_MS)) polling.longest = Math.max(polling.longest, await milliseconds(poll));
  }
  await Promise.all([work().finally(() => (polling.isDone = true)), pollAll()]);
  return polling.longest;
}
