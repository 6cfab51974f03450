// The automation of the fault run: a flaky stand-in for AWX for each store, and what it may never be asked to do.
import fc from 'fast-check';
import { join } from 'node:path';
import { expect } from 'vitest';
import { startAwx } from '../../support/awx.js';
import { tempFolder } from '../../support/files.js';
import type { Fleet } from './fleet.js';

export type Plays = Awaited<ReturnType<typeof startPlays>>;

/** `servers` gives the addresses of those that share the store. */
export async function startPlays(fleet: Fleet, servers: () => string[]) {
  const dice = fc.sample(fc.nat(99), 10_007);
  let thrown = 0;
  const percent = () => dice[thrown++ % dice.length];

  async function ask(path: string, method = 'GET') {
    const answers = servers().map((url) => fetch(url + path, { method }));
    return Promise.any(answers.map(async (answer) => ((await answer).ok ? (await answer).json() : Promise.reject())));
  }

  const tried = new Set<string>();
  const awx = await startAwx({
    inventory: () => ask('/inventory'),
    // Some new machines are not up at the first try.
    decide: (host) => (!tried.has(host) && tried.add(host) && percent() < 10 ? 'unreachable' : 'ok'),
  });
  awx.addTemplate('Deploy');
  const launchMishaps = ['502', 'lost', 'accepted-502', 'late'] as const;
  awx.faults.mishap = ({ isLaunch }) => (isLaunch ? launchMishaps[Math.floor(percent() / 5)] : percent() < 1 && '502');
  const token = join(tempFolder({ token: awx.access.token }), 'token');
  const runner = { url: awx.url, 'token-file': token, 'job-template': 'Deploy', poll: '50ms', 'launch-wait': '2s' };

  return {
    automations: [{ name: 'deploy', 'max-due': 10_000, awx: runner }],
    launches: awx.launches,

    faults(): string[] {
      const keys = awx.launches.map(({ run }) => run);
      const repeated = keys.filter((key, at) => keys.indexOf(key) < at).map((key) => `run ${key} was launched twice`);
      const strayed = awx.launches
        .flatMap(({ touched }) => touched)
        .filter(({ host, address }) => !fleet.wasDue(host) || address !== fleet.addresses.get(host));
      return [...repeated, ...strayed.map(({ host, address }) => `a play touched ${host} at ${address}`)];
    },

    /** Only a restored store may pause it. */
    async configure(hosts: string[]) {
      async function notConfigured() {
        const [{ paused }] = (await ask('/api/automations')).automations;
        if (paused?.reason.includes('restored')) await ask('/api/automations/deploy/resume', 'POST');
        const played = awx.launches.flatMap(({ touched }) => touched).filter(({ result }) => result === 'ok');
        const listed = (await ask('/api/automations/deploy/hosts?limit=10000')).hosts;
        return hosts
          .map((host) => listed.find(({ hostname }: any) => hostname === host) ?? { hostname: host })
          .filter(({ hostname, status }) => status !== 'configured' || !played.some(({ host }) => host === hostname));
      }
      await expect.poll(notConfigured, { timeout: 180_000, interval: 250 }).toEqual([]);
    },
  };
}
