// A stream of applies under a seeded series of faults. FAULTS=500 runs a long round; SEED chooses another series.
import fc from 'fast-check';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/files.js';
import { startKabang } from '../../support/kabang.js';
import { startLink } from '../../support/link.js';
import { startPostgres } from '../../support/postgres.js';
import { freePort } from '../../support/processes.js';
import { describeWith } from '../../support/programs.js';
import { application, host, stateText } from '../../support/states.js';
import { httpBackend, localBackend, pgBackend, type Backend } from './backends.js';
import { smallDisk } from './disk.js';

const FAULTS = Number(process.env.FAULTS ?? 0);
const SOURCES = ['local', 'http', 'pg'];
const ALWAYS = SOURCES.flatMap((source) => [`${source}-1`, `${source}-2`]);

/** A process that can be killed and started again at the same address. */
async function startProcess(args: string[], via?: string[]) {
  const port = await freePort();
  const launch = () => startKabang([...args, '--listen', `127.0.0.1:${port}`], { via, ready: false });
  let running = await launch();
  return {
    port,
    url: running.url,
    async kill(this: void) {
      expect(running.child.exitCode ?? running.child.signalCode, running.output.stderr).toBeNull();
      await running.stop('SIGKILL');
    },
    start: async () => void (running = await launch()),
  };
}

const ROUTES = {
  '/http-sd': (groups) => groups.flatMap((group) => (group.labels.__meta_app === '9090' ? group.targets : [])),
  '/inventory': (inventory) => inventory.account_nginx?.hosts ?? [],
};

/** The hosts in a 200, with what their application gives them; undefined for any other outcome. */
async function hostsAt(url: string, route: string): Promise<string[] | undefined> {
  const text = await fetch(url + route)
    .then((response) => (response.status === 200 ? response.text() : void response.body?.cancel()))
    .catch(() => undefined);
  return text === undefined ? undefined : ROUTES[route](JSON.parse(text)).sort();
}

describeWith(['initdb'], 'under faults', () => {
  test(
    'no 200 ever lacks a host that was declared all along, and everything converges',
    { timeout: 300_000 + FAULTS * 10_000 },
    async () => {
      const postgres = await startPostgres();
      const [local, http] = [localBackend(), await httpBackend()];
      const backends: Backend[] = [local, http, await pgBackend(postgres)];
      const disk = await smallDisk();
      if (!disk) console.warn('Skipping the full disk: missing program or permission: unshare');

      let serial = 0;
      let databaseUp = true;
      let polls = 0;
      let between = async () => {};
      const declared = new Map<unknown, string[]>();
      async function applyAll() {
        const usable = backends.filter(({ source }) => databaseUp || source.type !== 'pg');
        await Promise.all(
          usable.map(async (backend) => {
            const name = String(backend.source.name);
            const hosts = [`${name}-1`, `${name}-2`, `${name}-new${++serial}`];
            const own = { application: name };
            const resources = [application({ ...own, accounts: ['nginx'] }), ...hosts.map((each) => host(each, own))];
            await backend.apply(
              stateText([], { serial, lineage: name }),
              stateText(resources, { serial, lineage: name }),
              between,
            );
            declared.set(name, hosts);
          }),
        );
      }
      await applyAll();

      const config = JSON.stringify({ interval: '100ms', sources: backends.map(({ source }) => source) });
      const serve = ['serve', '--config', join(tempFolder({ 'kabang.yaml': config }), 'kabang.yaml')];
      const data = disk?.folder ?? tempFolder();
      const single = await startProcess([...serve, '--data-dir', join(data, 'serve')], disk?.via);
      const link = await startLink(single.port);
      const sd = await startProcess(
        ['http-sd', '--terraboard-url', `http://127.0.0.1:${link.port}`, '--data-dir', join(data, 'sd')],
        disk?.via,
      );
      const replicas = await Promise.all([1, 2].map(() => startProcess([...serve, '--database-url', postgres.url])));
      const places = [
        [sd.url, '/http-sd'],
        ...[single, ...replicas].flatMap(({ url }) => Object.keys(ROUTES).map((route) => [url, route])),
      ];

      async function converge() {
        const everywhere = () => Promise.all(places.map(([url, route]) => hostsAt(url, route)));
        await expect.poll(everywhere).toEqual(places.map(() => [...declared.values()].flat().sort()));
      }
      await converge();

      const wrong: string[] = [];
      let [answers, polling] = [0, true];
      const pollers = places.map(async ([url, route]) => {
        while (polling) {
          const hosts = await hostsAt(url, route);
          if (hosts && !ALWAYS.every((name) => hosts.includes(name))) wrong.push(`${url}${route}: ${hosts.join()}`);
          answers += hosts ? 1 : 0;
          polls += 1;
          await sleep(50);
        }
      });
      // Each step of an apply lasts until the pollers have been round, however slow the machine.
      between = async () => {
        for (const enough = polls + places.length; polls < enough;) await sleep(10);
      };

      type Step = () => unknown;
      const during = (begin: Step, end: Step) => async () => (await begin(), await applyAll(), end());
      const killing = (victim: typeof sd) => async () => {
        await Promise.all([applyAll(), between().then(victim.kill)]);
        await victim.start();
      };
      const damaging = (text: string | undefined) => async () => (local.damage(text), await between(), between());
      const mood = (value: typeof http.mood) =>
        during(
          () => (http.mood = value),
          () => (http.mood = 'well'),
        );
      const faults: Record<string, Step> = {
        'kill the server': killing(single),
        'kill the SD service': killing(sd),
        'kill the first replica': killing(replicas[0]),
        'kill the second replica': killing(replicas[1]),
        'stop the database': during(
          () => ((databaseUp = false), postgres.stop()),
          () => ((databaseUp = true), postgres.start()),
        ),
        'stop the http backend': mood('down'),
        "cut the backend's answers": mood('short'),
        "cut the backend's answers cleanly": mood('short without a length'),
        "cut the API's answers": during(
          () => link.setCutting(true),
          () => link.setCutting(false),
        ),
        'take the folder away': during(
          () => local.setAway(true),
          () => local.setAway(false),
        ),
        'cut a file': damaging('{"version": 4, "resources": ['),
        'empty a file': damaging(''),
        'delete a file': damaging(undefined),
      };
      if (disk) {
        // The store's log has room for some writes; the fault lasts until one has really failed.
        faults['fill the disk'] = async () => {
          disk.fill();
          const storeError = async () => (await (await fetch(`${single.url}/api/status`)).json()).store.error;
          for (let round = 0; round < 200 && !(await storeError()); round++) await applyAll();
          expect(await storeError()).toMatch(/full|I\/O/);
          disk.free();
        };
      }

      const kinds = Object.keys(faults);
      const rounds = fc.sample(
        fc.shuffledSubarray(kinds, { minLength: kinds.length }),
        Math.ceil(FAULTS / kinds.length) || 1,
      );
      try {
        for (const [done, round] of rounds.entries()) {
          for (const kind of round) {
            await faults[kind]();
            await applyAll();
            expect(wrong, `after: ${kind}`).toEqual([]);
          }
          await converge();
          console.info(
            `${(done + 1) * kinds.length} faults, ${serial} applies, ${answers} answers checked, ${wrong.length} wrong`,
          );
        }
      } finally {
        polling = false;
        await Promise.all(pollers);
      }
      expect(wrong).toEqual([]);
      expect(answers).toBeGreaterThan(polls / 2);
      for (const each of [single, sd, ...replicas]) await each.kill();
    },
  );
});
