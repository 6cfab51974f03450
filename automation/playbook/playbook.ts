// Runs the real ansible-playbook beside the server. ansible/kabang_run.py is its other half.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { parseJson } from '../../core/client/parse-json.js';
import { formatDuration } from '../../core/model/duration.js';
import { messageOf } from '../../core/model/errors.js';
import { pause, waitAtMost } from '../../core/net/wait.js';
import type { Outcome, Run, RunContext, Runner, RunnerCheck } from '../runner.js';
import { outcomeOf, type Report } from './reports.js';
import { ORPHAN_MS, type PlaybookSettings } from './settings.js';

const SUPPORT = fileURLToPath(new URL('ansible', import.meta.url));
/** All that a play gets of the server's environment. */
const INHERITED = ['PATH', 'HOME', 'USER', 'LOGNAME', 'TMPDIR', 'TZ'];
const SECRET_NAME = /pass|secret|token|key$|credential/i;
const BEAT_MS = 1000;
/** For a command that does not end when it is told to, and for pipes that something it started keeps open. */
const ENDING_MS = 2000;
const COMPLAINT_CHARACTERS = 65_536;

function environmentOf({ env }: PlaybookSettings, inventory: string): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
    LC_ALL: 'C.UTF-8',
    PYTHONUNBUFFERED: '1',
    ...env,
    ANSIBLE_INVENTORY_PLUGINS: SUPPORT,
    ANSIBLE_INVENTORY_ENABLED: 'kabang_run,script',
    ANSIBLE_INVENTORY_UNPARSED_FAILED: 'true',
    ANSIBLE_NOCOLOR: 'true',
    KABANG_RUN_INVENTORY: inventory,
  };
}

async function play(settings: PlaybookSettings, run: Run, inventory: string, context: RunContext): Promise<Outcome> {
  const { command, args, path, folder } = settings;
  const names = run.hosts.map(({ name }) => name);
  // The last limit wins.
  const all = [...args, `--inventory=${join(SUPPORT, 'inventory.sh')}`, `--limit=${names.join(',')}`, path];
  const env = environmentOf(settings, inventory);
  const child = spawn(command, all, { cwd: folder, env, detached: true, stdio: ['ignore', 'pipe', 'pipe', 'pipe'] });
  try {
    await once(child, 'spawn');
  } catch (error) {
    return { kind: 'refused', error: `cannot start ${command}: ${messageOf(error)}` };
  }
  const [exited, closed] = [once(child, 'exit'), once(child, 'close')];
  let complaints = '';
  child.stdout?.setEncoding('utf8').on('data', context.output);
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    context.output(text);
    if (complaints.length < COMPLAINT_CHARACTERS) complaints += text;
  });

  const lifeline = (child.stdio[3] as Duplex).on('error', () => {});
  const reports: Report[] = [];
  createInterface(lifeline)
    .on('line', (line) => {
      // A play that is killed may leave half a line.
      const report = parseJson(line);
      if (report) reports.push(report as Report);
    })
    .on('error', () => {});
  const beat = setInterval(() => lifeline.write('.'), BEAT_MS);

  const isRunning = (): boolean => child.exitCode === null && child.signalCode === null;
  const ending = new AbortController();
  const end = (): void => ending.abort();
  context.signal.addEventListener('abort', end);
  void exited.then(end);
  await pause(context.signal.aborted ? 0 : run.deadline - Date.now(), ending.signal);
  context.signal.removeEventListener('abort', end);
  clearInterval(beat);

  const cut = isRunning();
  if (cut) {
    lifeline.end();
    await waitAtMost(ENDING_MS, exited);
    if (isRunning()) process.kill(-(child.pid as number), 'SIGKILL');
  }
  await exited;
  await waitAtMost(ENDING_MS, closed);
  for (const stream of child.stdio) stream?.destroy();
  if (cut) context.signal.throwIfAborted();
  const timedOut = cut ? `it did not end within ${formatDuration(run.deadline - run.startedAt)} (timeout)` : undefined;
  return outcomeOf(names, reports, { code: child.exitCode, timedOut, complaints });
}

async function runOnce(settings: PlaybookSettings, run: Run, context: RunContext): Promise<Outcome> {
  const folder = join(tmpdir(), `kabang-run-${run.key}`);
  try {
    if (run.note !== undefined) {
      await pause(ORPHAN_MS, context.signal);
      context.signal.throwIfAborted();
      return { kind: 'interrupted', error: 'the server that ran it stopped' };
    }
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder, { mode: 0o700 });
    const inventory = join(folder, 'inventory.json');
    await context.writeInventory(inventory);
    await context.launching('launched');
    return await play(settings, run, inventory, context);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function check(settings: PlaybookSettings, signal: AbortSignal): Promise<RunnerCheck[]> {
  const { command, args, path, folder } = settings;
  const [name, options] = ['playbook', { cwd: folder, env: environmentOf(settings, ''), signal }];
  try {
    const all = [...args, `--inventory=${join(SUPPORT, 'inventory.sh')}`, '--syntax-check', path];
    await promisify(execFile)(command, all, options);
    return [{ name, status: 'ok', message: `${command} accepts ${path}` }];
  } catch (error) {
    const { code, stderr } = error as { code?: unknown; stderr?: string };
    const fix = code === 'ENOENT' ? 'Install ansible-core, or give its path as command.' : `Correct ${path} or args.`;
    return [{ name, status: 'failed', message: stderr?.trim() || messageOf(error), fix }];
  }
}

export function openPlaybook(settings: PlaybookSettings): Runner {
  return {
    run: (run, context) => runOnce(settings, run, context),
    check: (signal) => check(settings, signal),
    secrets: Object.entries(settings.env).flatMap(([name, value]) => (SECRET_NAME.test(name) ? value : [])),
  };
}
