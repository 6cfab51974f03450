import { spawn, type SpawnOptions } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterFile } from './cleanup.js';

export type Started = ReturnType<typeof start>;

/** Starts a program, with `env` added to the environment. It is killed at the end of the test file at the latest. */
export function start(command: string, args: string[], options: SpawnOptions = {}) {
  const child = spawn(command, args, {
    stdio: ['ignore', 'pipe', 'pipe'],
    ...options,
    env: { ...process.env, ...options.env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout?.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr?.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const exited = once(child, 'close').then(([code]) => ({ code: code as number | null, ...output }));
  const running = () => child.exitCode === null && child.signalCode === null;

  async function stop(signal: NodeJS.Signals = 'SIGTERM') {
    if (running() && child.kill(signal)) await once(child, 'exit');
    return child.exitCode;
  }

  /** Waits until `probe` gives something truthy. Fails with the program's output if it ends first. */
  async function until<T>(probe: () => T | Promise<T>): Promise<NonNullable<T>> {
    const deadline = Date.now() + 120_000;
    while (running() && Date.now() < deadline) {
      const result = await (async () => probe())().catch(() => undefined);
      if (result) return result;
      await sleep(25);
    }
    throw new Error(`${command} never became ready:\n${output.stdout}\n${output.stderr}`);
  }

  afterFile(() => stop('SIGKILL'));
  return { child, output, exited, stop, until };
}

/** Runs a program to its end, whatever its exit code. */
export function run(command: string, args: string[], options: SpawnOptions = {}) {
  return start(command, args, options).exited;
}

/** Runs a program that must succeed, and gives its standard output. */
export async function succeed(command: string, args: string[], options: SpawnOptions = {}) {
  const { code, stdout, stderr } = await run(command, args, options);
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} exited ${code}:\n${stdout}\n${stderr}`);
  return stdout;
}

// The system gives out ports from 32768 up, so one of those could go to another test before its program listens.
// Each worker has a range of its own below them, and starts anywhere in it, in case another run shares the machine.
const PORTS_EACH = 2000;
const FIRST_PORT = 12_000 + (Number(process.env.VITEST_POOL_ID ?? 0) % 10) * PORTS_EACH;
let nextPort = randomInt(PORTS_EACH);

/** For programs that cannot listen on port 0 and say where they landed, and for addresses where nothing must listen. */
export async function freePort(): Promise<number> {
  const port = FIRST_PORT + (nextPort++ % PORTS_EACH);
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return freePort();
    throw error;
  }
  await once(server.close(), 'close');
  return port;
}
