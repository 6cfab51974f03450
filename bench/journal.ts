// What the journal costs, and how soon it answers, after many changes of one host each.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { HostList } from '../core/model/fleet-answers.js';
import type { EventPage } from '../core/model/journal.js';
import type { Declarations } from '../fleet/holding.js';
import { packDeclarations, unpackDeclarations } from '../terraboard-api/store/declarations.js';
import type { StateWrite, StoredState } from '../terraboard-api/store/ledger.js';
import { openStore } from '../terraboard-api/store/store.js';
import { tempFolder } from '../test/support/files.js';
import { startKabang } from '../test/support/kabang.js';
import { HOSTS_PER_STATE, writeFleet } from './fleet.js';
import { median, milliseconds, print, typical, type Pair } from './report.js';
import { change } from './scale.js';
import { bytesAt, floorOf, peakMemory, serveUntilAnswer, STALL_PROBE, stallSoFar, type Server } from './server.js';

const HOSTS = Number(process.env.HOSTS ?? 100_000);
const CHANGES = HOSTS / 10;
const STATES = HOSTS / HOSTS_PER_STATE;
/** As when several applies end within one cycle. One at a time would take minutes longer, and store 40 bytes more each. */
const CHANGES_PER_COMMIT = 4;
const RUNS = 3;
/** A change took 0.025 floors to reach SD without a journal, and may take a fifth more. */
const MOST_CHANGE_FLOORS = 0.03;

/** Renames one host and its VM, which makes two events. The files stay as they are, so the server reads none again. */
function renamed(state: StoredState, host: number): StateWrite {
  const text = JSON.stringify(unpackDeclarations(state.discovery));
  const changed = text.replaceAll(new RegExp(`host-${host}\\b`, 'g'), `renamed-${host}`);
  if (changed === text) throw new Error(`${state.record.id} has no host-${host}`);
  state.discovery = packDeclarations(JSON.parse(changed) as Declarations);
  return { record: state.record, discovery: state.discovery, changed: true };
}

/** Straight into the store: through files, most of the time would go to parsing and to storing versions. */
async function commitChanges(folder: string): Promise<void> {
  const store = await openStore({ type: 'sqlite', folder });
  const { states, sequence } = await store.changes({ sequence: 0, revision: undefined });
  const byNumber = new Map(states.map((state) => [Number(/(\d+)\.tfstate$/.exec(state.record.id)?.[1]), state]));
  for (let commit = 0; commit < CHANGES / CHANGES_PER_COMMIT; commit++) {
    const writes = Array.from({ length: CHANGES_PER_COMMIT }, (_, at) => {
      const number = commit * CHANGES_PER_COMMIT + at;
      const host = (number % STATES) * HOSTS_PER_STATE + 1 + Math.floor(number / STATES);
      return renamed(byNumber.get(number % STATES) as StoredState, host);
    });
    await store.commit(undefined, { states: writes, sources: [], advance: true }, sequence + commit);
  }
  await store.close();
}

function serve(folder: string, data: string): Promise<Server> {
  return startKabang(['serve', folder, '--data-dir', data], { env: STALL_PROBE });
}

/** The server works out the events of the changes that it has not seen. Gives the longest stall meanwhile. */
async function replay(folder: string, data: string): Promise<{ ms: number; stall: number }> {
  const server = await serve(folder, data);
  await stallSoFar(server);
  const ms = await milliseconds(async () => {
    // Each refusal comes after a wait.
    while (!(await bytesAt(`${server.url}/api/events?limit=0`)));
  });
  const stall = await stallSoFar(server);
  await server.stop();
  return { ms, stall };
}

async function history(server: Server, host: number): Promise<void> {
  const { events } = (await server.get(`/api/events?host=renamed-${host}&order=desc`)) as EventPage;
  if (events.length !== 1) throw new Error(`renamed-${host} has ${events.length} events`);
}

type Run = Record<'firstHistory' | 'history' | 'past' | 'change', Pair> & Record<'stall' | 'memory', number>;

/** On a new process, so that no thread and no past fleet is there yet. */
async function run(folder: string, data: string, at: string, number: number): Promise<Run> {
  const floor = await floorOf(folder);
  const server = await serve(folder, data);
  await bytesAt(`${server.url}/http-sd`);
  await server.get('/api/sync', { method: 'POST' });
  await stallSoFar(server);

  const first = await milliseconds(() => history(server, 1));
  const later: number[] = [];
  for (let host = 2; host <= 4; host++) later.push(await milliseconds(() => history(server, host)));
  const past = await milliseconds(async () => {
    if (!(await bytesAt(`${server.url}/http-sd?at=${at}`))?.includes('"renamed-1"')) throw new Error('at= failed');
  });
  const { total } = (await server.get(`/api/hosts?q=renamed&limit=0&at=${at}`)) as HostList;
  if (total !== CHANGES) throw new Error(`the past fleet has ${total} of ${CHANGES} changes`);
  const [stall, memory] = [await stallSoFar(server), peakMemory(server)];

  const changes: number[] = [];
  for (let state = 1; state <= 15; state++)
    changes.push(await change(server, folder, state * HOSTS_PER_STATE, number + 2));
  await server.stop();
  const pair = (value: number): Pair => [value, floor];
  return {
    firstHistory: pair(first),
    history: pair(median(later)),
    past: pair(past),
    change: pair(median(changes)),
    stall,
    memory,
  };
}

export async function journal(): Promise<void> {
  const [folder, data] = [tempFolder(), tempFolder()];
  writeFleet(folder, HOSTS);
  await (await serveUntilAnswer(folder, HOSTS, data)).server.stop();
  const bytes = (): number => statSync(join(data, 'store.db')).size;
  const before = bytes();
  await commitChanges(data);
  // The latest time has the most patches to apply.
  const at = new Date().toISOString();
  const replayed = await replay(folder, data);
  const size = `${HOSTS.toLocaleString('en')} hosts after ${CHANGES.toLocaleString('en')} changes`;
  print({
    what: `Journal and events, for each change`,
    unit: 'kB',
    value: (bytes() - before) / CHANGES / 1000,
    target: { most: 3 },
  });
  print({ what: `Working out the events, for each change`, unit: 'ms', value: replayed.ms / CHANGES });
  print({ what: 'Longest event-loop stall meanwhile', unit: 'ms', value: replayed.stall, target: { most: 100 } });

  const runs: Run[] = [];
  for (let number = 0; number < RUNS; number++) runs.push(await run(folder, data, at, number));
  const times = [
    ['history', "One host's history", 0.1],
    ['firstHistory', "One host's history, with the start of its thread", undefined],
    ['past', 'A past `/http-sd`, with the start of its thread', 1],
    ['change', 'One state written, to a changed `/http-sd`', MOST_CHANGE_FLOORS],
  ] as const;
  for (const [key, what, most] of times) {
    const [value, floor] = typical(runs.map((each) => each[key]));
    const baseline = { name: 'the floor', value: floor };
    print({ what: `${what}, ${size}`, unit: 'ms', value, baseline, target: most === undefined ? undefined : { most } });
  }
  const stall = Math.max(...runs.map((each) => each.stall));
  print({ what: 'Longest event-loop stall during those queries', unit: 'ms', value: stall, target: { most: 100 } });
  print({
    what: `Peak memory with a past fleet, ${size}`,
    unit: 'MB',
    value: median(runs.map(({ memory }) => memory)),
  });
}
