// A stream of applies under a seeded series of faults. FAULTS=2000 runs a long series; SEED chooses another.
import fc from 'fast-check';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { startPostgres } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { httpBackend, localBackend, pgBackend, type Backend } from './backends.js';
import { startCluster, type Process } from './cluster.js';
import { answerAt, Fleet, ROUTE_NAMES } from './fleet.js';

const FAULTS = Number(process.env.FAULTS ?? 0);
/** In a long series, how often each fault that restarts nothing comes for each one that does. */
const QUICK_REPEATS = 9;

type Step = () => unknown;

describeWith(['initdb'], 'under faults', () => {
  test(
    "no 200 ever lacks a declared host or gives an enabled one another machine's address, only due hosts are played, each job once, and everything converges",
    { timeout: 400_000 + FAULTS * 10_000 },
    async () => {
      const postgres = await startPostgres();
      const [local, http] = [localBackend(), await httpBackend()];
      const backends: Backend[] = [local, http, await pgBackend(postgres)];
      const fleet = new Fleet(backends.map(({ source }) => String(source.name)));

      let databaseUp = true;
      let between = async () => {};
      async function applyAll() {
        const usable = backends.filter(({ source }) => databaseUp || source.type !== 'pg');
        await Promise.all(
          usable.map(async (backend) => {
            const { halfDone, done, applied } = fleet.next(String(backend.source.name));
            await backend.apply(halfDone, done, between);
            applied();
          }),
        );
      }
      await applyAll();

      const cluster = await startCluster(
        postgres,
        backends.map(({ source }) => source),
        fleet,
      );
      const { single, sd, replicas, outdated, link, disk, plays } = cluster;
      const places = [
        [sd.url, '/http-sd'],
        ...[single, ...replicas].flatMap(({ url }) => ROUTE_NAMES.map((route) => [url, route])),
      ];
      async function converge() {
        const everywhere = () =>
          Promise.all(places.map(async ([url, route]) => (await answerAt(url, route))?.hosts.sort()));
        await expect.poll(everywhere).toEqual(places.map(() => [...fleet.declared.values()].flat().sort()));
      }
      await converge();
      // What the first listing had is assumed, so it must have been looked at before anything is added.
      for (const { get } of [single, replicas[0]]) {
        await expect.poll(async () => (await get('/api/automations')).automations[0].counts.assumed).toBeGreaterThan(8);
      }

      const wrong: string[] = [];
      let [answers, polls, polling] = [0, 0, true];
      async function check(url: string, route: string) {
        const required = [...fleet.required];
        const answer = await answerAt(url, route);
        if (answer) wrong.push(...fleet.faultsIn(answer, required).map((fault) => `${url}${route}: ${fault}`));
        answers += answer ? 1 : 0;
        polls += 1;
        return answer;
      }
      const pollers = places.map(async ([url, route]) => {
        while (polling) await check(url, route).then(() => sleep(50));
      });
      // Each step of an apply lasts until the pollers have been round, however slow the machine.
      between = async () => {
        for (const enough = polls + places.length; polls < enough;) await sleep(10);
      };
      /** Until both stores have seen the backends as they are now. */
      const seen = async () => {
        const sync = ({ url }: Process) => fetch(`${url}/api/sync`, { method: 'POST' }).then(({ status }) => status);
        await Promise.all([single, replicas[0]].map((each) => expect.poll(() => sync(each)).toBe(200)));
        await between();
      };

      const during = (begin: Step, end: Step) => async () => (await begin(), await applyAll(), end());
      const mood = (value: typeof http.mood) =>
        during(
          () => (http.mood = value),
          () => (http.mood = 'well'),
        );
      const inSteps =
        (...steps: Step[]) =>
        async () => {
          for (const step of steps) await Promise.resolve(step()).then(seen);
        };
      const quick: Record<string, Step> = {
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
        'cut a file': inSteps(() => local.damage('{"version": 4, "resources": [')),
        // The second look comes after the settle timeout.
        'empty a file': inSteps(
          () => local.damage(''),
          () => sleep(500),
        ),
        'delete a file': inSteps(
          () => local.damage(undefined),
          () => sleep(500),
        ),
        'fail an apply, then apply something else': inSteps(
          () => local.apply(fleet.failed('half'), fleet.failed('done'), between),
          () => local.apply(fleet.failed('done'), fleet.failed('targeted'), between),
        ),
        'kill an apply, then plan': inSteps(
          () => (local.setLock('killed'), local.damage(fleet.next('local').halfDone)),
          () => local.setLock('plan'),
          () => local.setLock(undefined),
        ),
      };

      const killing = (victim: Process) => async () => {
        await Promise.all([applyAll(), between().then(victim.kill)]);
        await victim.start();
      };
      const restoring =
        ({ users, backUp, restore }: { users: Process[]; backUp: Step; restore: Step }) =>
        async () => {
          await backUp();
          fleet.guest = `guest${fleet.serial}`;
          await applyAll().then(converge);
          fleet.required.add(fleet.guest);
          await Promise.all(users.map(({ kill }) => kill()));
          http.mood = 'down';
          await restore();
          await Promise.all(users.map(({ start }) => start())).then(seen);
          http.mood = 'well';
          await converge();
          fleet.required.delete(fleet.guest);
          fleet.guest = undefined;
        };
      const slow: Record<string, Step> = {
        'kill the server': killing(single),
        'kill the SD service': killing(sd),
        'kill the first replica': killing(replicas[0]),
        'kill the second replica': killing(replicas[1]),
        'stop the database': during(
          () => ((databaseUp = false), postgres.stop()),
          () => ((databaseUp = true), postgres.start()),
        ),
        'restore the SQLite store while a backend is down': restoring(cluster.sqlite),
        'restore the PostgreSQL store while a backend is down': restoring(cluster.postgresql),
        'start without a source': async () => expect((await cluster.startWithoutASource()).code).toBe(2),
        async 'fail over to a replica that lacks a source'() {
          await Promise.all(replicas.map(({ kill }) => kill()));
          outdated.signal('SIGCONT');
          await expect.poll(async () => (await outdated.get('/api/status')).store.syncing).toBe(true);
          await applyAll();
          await expect
            .poll(async () => (await outdated.get('/api/sync?source=http', { method: 'POST' })).sources)
            .toEqual([{ name: 'http', done: true, error: expect.stringContaining('not in the configuration') }]);
          // It may have been suspended while it synced, and before it had a fleet to serve.
          for (const route of ROUTE_NAMES) await expect.poll(() => check(outdated.url, route)).toBeDefined();
          await cluster.suspendOutdated();
          await Promise.all(replicas.map(({ start }) => start()));
        },
      };
      if (disk) {
        // The store's log has room for some writes; the fault lasts until one has really failed.
        slow['fill the disk'] = async () => {
          disk.fill();
          // A smaller write may succeed after it, which clears the error.
          let error = null;
          for (let round = 0; round < 200 && !error; round++) {
            await applyAll();
            error = (await single.get('/api/status')).store.error;
          }
          expect(error).toMatch(/full|I\/O/);
          disk.free();
        };
      }

      const faults = { ...quick, ...slow };
      const repeats = Array.from({ length: FAULTS > 0 ? QUICK_REPEATS : 1 }, () => Object.keys(quick));
      const kinds = [...repeats.flat(), ...Object.keys(slow)];
      const rounds = fc.sample(
        fc.shuffledSubarray(kinds, { minLength: kinds.length }),
        Math.ceil(FAULTS / kinds.length) || 1,
      );
      try {
        for (const [done, round] of rounds.entries()) {
          for (const kind of round) {
            fleet.newcomers.push(`added${fleet.serial}`);
            await faults[kind]();
            await applyAll();
            expect([...wrong, ...plays.flatMap((each) => each.faults())], `after: ${kind}`).toEqual([]);
          }
          await converge();
          await Promise.all(plays.map((each) => each.configure(fleet.newcomers.slice())));
          fleet.newcomers = [];
          const jobs = plays.flatMap(({ launches }) => launches).length;
          console.info(
            `${(done + 1) * kinds.length} faults, ${fleet.serial} applies, ${jobs} jobs, ${answers} answers checked, ${wrong.length} wrong`,
          );
        }
      } finally {
        polling = false;
        await Promise.all(pollers);
      }
      expect([...wrong, ...plays.flatMap((each) => each.faults())]).toEqual([]);
      expect(answers).toBeGreaterThan(polls / 3);
      for (const each of [single, sd, outdated, ...replicas]) await each.kill();
    },
  );
});
