import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { awxSettings } from '../../../automation/awx/settings.js';
import type { Mishap } from '../../support/awx.js';
import type { TemplateOptions } from '../../support/awx/controller.js';
import type { Verdict } from '../../support/awx/jobs.js';
import { setUp, statuses } from './harness.js';

const WORKFLOW = { 'workflow-template': 'Release' };
const refusal = (text: string) => ({ kind: 'refused', error: expect.stringContaining(text) });
const resultFor = (outcome: any, host: string) => outcome.hosts.get(host);
const failing = (name: string, verdict: Verdict = 'failed') => ({
  decide: (host: string) => (host === name ? verdict : 'ok'),
});

describe('a run', () => {
  it.each([
    ['AWX', false, '/#/jobs/playbook/2/output'],
    ["AAP's gateway", true, '/execution/jobs/playbook/2/output'],
  ])('syncs, launches on its hosts alone and judges each, on %s', async (_, gateway, page) => {
    const verdicts: Record<string, Verdict> = { a: 'ok', b: 'failed', c: 'unreachable', d: 'untouched' };
    const { awx, store, source } = await setUp({ gateway, decide: (host) => verdicts[host]! });
    source._meta.hostvars.other = { ansible_host: '127.0.0.8' };
    awx.addTemplate('Deploy');
    const run = store(['a', 'b', 'c', 'd']);
    expect(Object.fromEntries(((await run.go()) as any).hosts)).toEqual({
      a: { status: 'configured' },
      b: { status: 'failed', error: 'Install: No package matching nginx' },
      c: { status: 'unreachable', error: 'Install: Connection refused' },
      d: { status: 'skipped' },
    });
    expect(awx.launches).toMatchObject([{ limit: 'a,b,c,d', run: run.key }]);
    expect(run.url).toBe(awx.url + page);
    expect(run.output).toContain('ok: [a]\nfailed: [b]\n');
  });

  it('reads every page of events and results', async () => {
    const { awx, source, store } = await setUp();
    const names = Array.from({ length: 250 }, (_, index) => `h${index}`);
    for (const name of names) source._meta.hostvars[name] = { ansible_host: '127.0.0.9' };
    awx.addTemplate('Deploy');
    const run = store(names);
    expect(Object.values(statuses(await run.go()))).toEqual(names.map(() => 'configured'));
    expect(run.output.match(/^ok: /gm)).toHaveLength(250);
  });

  it('waits for results that are saved after the end, and does not guess when they never are', async () => {
    const { awx, run } = await setUp();
    awx.addTemplate('Deploy');
    awx.faults.eventsMs = 40;
    expect(statuses(await run('a'))).toEqual({ a: 'configured' });
    awx.faults.eventsMs = Infinity;
    expect(resultFor(await run('a'), 'a')).toEqual({ status: 'failed', error: expect.stringContaining('not saved') });
  });

  it('cancels the job at its deadline', async () => {
    const { awx, store } = await setUp();
    awx.addTemplate('Deploy');
    awx.faults.hold = true;
    const run = store(['a'], 60_000);
    const outcome = run.go();
    await expect.poll(() => run.url).toBeDefined();
    const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
    expect(await outcome.finally(() => clock.mockRestore())).toMatchObject({
      error: expect.stringContaining('(timeout)'),
    });
    expect(awx.jobs.get(awx.launches[0]!.job)!.status).toBe('canceled');
  });

  it.each([
    ['cancels', (awx: any, id: number) => awx.cancel(awx.jobs.get(id)), 'ended as canceled'],
    ['deletes', (awx: any, id: number) => awx.jobs.delete(id), 'was deleted'],
  ])('fails when somebody %s the job', async (_, meddle, text) => {
    const { awx, store } = await setUp();
    awx.addTemplate('Deploy');
    awx.faults.hold = true;
    const run = store(['a']);
    const going = run.go();
    await expect.poll(() => run.url).toBeDefined();
    meddle(awx, awx.launches[0]!.job);
    const outcome: any = await going;
    expect(outcome.error ?? resultFor(outcome, 'a').error).toContain(text);
  });

  it('is postponed while AWX is down or the sync fails', async () => {
    const { awx, run } = await setUp({ inventory: () => Promise.reject(new Error('503')) });
    awx.addTemplate('Deploy');
    expect(await run('a')).toEqual({ kind: 'postponed', error: expect.stringContaining('"kabang" ended as failed') });
    awx.close();
    expect(await run('a')).toEqual({ kind: 'postponed', error: expect.stringContaining(`Cannot reach ${awx.url}`) });
    expect(awx.launches).toEqual([]);
  });

  it('takes a replaced token without a restart', async () => {
    const { awx, run, folder } = await setUp();
    awx.addTemplate('Deploy');
    awx.access.token = 'the-next-token';
    expect(await run('a')).toEqual(refusal('AWX answered 401'));
    writeFileSync(join(folder, 'token'), awx.access.token);
    expect(statuses(await run('a'))).toEqual({ a: 'configured' });
  });
});

describe('a launch that would hit more hosts is refused before it is sent', () => {
  it('when the template does not prompt for a limit', async () => {
    const { awx, run } = await setUp();
    awx.addTemplate('Deploy', { asksLimit: false });
    expect(await run('a')).toEqual(refusal('The job template "Deploy" does not prompt for a limit'));
    expect(awx.requests.filter(({ method }) => method === 'POST')).toEqual([]);
  });

  it('when the template stops prompting during the sync', async () => {
    const inventory = () => ((template.asksLimit = false), source);
    const { awx, run, source }: any = await setUp({ inventory });
    const template = awx.addTemplate('Deploy');
    expect(await run('a')).toEqual(refusal('does not prompt for a limit'));
    expect(awx.launches).toEqual([]);
  });

  it.each(['template', 'workflow'])("when a %s among a workflow's nodes does not, however deep", async (kind) => {
    const { awx, run } = await setUp({}, WORKFLOW);
    const deep = awx.addTemplate('Deep', { asksLimit: kind !== 'template' });
    const inner = awx.addTemplate('Inner', { nodes: [deep], asksLimit: kind !== 'workflow' });
    awx.addTemplate('Release', { nodes: [awx.addTemplate('First'), 'approval', inner] });
    expect(await run('a')).toEqual(refusal('"Inner" in the workflow template "Release" does not prompt for a limit'));
    expect(awx.launches).toEqual([]);
  });

  it.each([[], [''], ['all'], ['a', '!b'], ['a*'], ['a:b'], ['~a'], ['&a'], ['@a'], ['a,b'], ['a b'], ['a[0]']])(
    'when the limit is empty or a pattern: %j',
    async (...names) => {
      const { awx, run } = await setUp();
      awx.addTemplate('Deploy');
      expect(await run(...names)).toEqual(refusal(names.length > 0 ? 'as a pattern' : 'would be empty'));
      expect(awx.requests).toEqual([]);
    },
  );

  it('when leaving out hosts would empty the limit', async () => {
    const { awx, run } = await setUp();
    awx.addTemplate('Deploy');
    expect(statuses(await run('unknown'))).toEqual({ unknown: 'unreachable' });
    expect(awx.launches).toEqual([]);
  });

  it("when a host has the name of a group that only AWX's inventory has", async () => {
    const { awx, run, source, touched } = await setUp();
    source.a = { hosts: ['c', 'd'] };
    awx.addTemplate('Deploy');
    expect(statuses(await run('a', 'b'))).toEqual({ a: 'failed', b: 'configured' });
    expect(touched()).toEqual(['b']);
  });

  it('and a job that lost its limit all the same is canceled', async () => {
    const { awx, run, touched } = await setUp();
    const template = awx.addTemplate('Deploy');
    awx.faults.hold = true;
    awx.faults.mishap = ({ isLaunch }) => {
      if (isLaunch) template.asksLimit = false;
    };
    expect(await run('a')).toMatchObject({ kind: 'ended', error: expect.stringContaining('another limit') });
    expect(touched()).toEqual([]);
  });
});

describe('a host is left out of the launch', () => {
  it.each([
    [
      'at another address',
      { ansible_host: '127.0.0.7' },
      'AWX has it at "127.0.0.7", but it is declared at "127.0.0.1"',
    ],
    ['under the older variable', { ansible_host: '127.0.0.1', ansible_ssh_host: 'old' }, 'AWX has it at "old"'],
    ['without an address', {}, 'AWX has it at "a"'],
    ['disabled', { ansible_host: '127.0.0.1', kabang_enabled: false }, 'disabled'],
  ])('if AWX has it %s', async (_, variables, text) => {
    const { awx, run, source, touched } = await setUp();
    Object.assign(source._meta.hostvars, { a: variables, b: { ansible_host: { __ansible_unsafe: '127.0.0.2' } } });
    awx.addTemplate('Deploy');
    expect(resultFor(await run('a', 'b'), 'a')).toEqual({
      status: 'unreachable',
      error: expect.stringContaining(text),
    });
    expect(touched()).toEqual(['b']);
  });

  it("if the inventory that a workflow's node gives has it elsewhere", async () => {
    const { awx, run, source, touched } = await setUp({}, WORKFLOW);
    const inventory = awx.addInventory(() => ({ _meta: { hostvars: { ...source._meta.hostvars, a: {} } } }));
    awx.addTemplate('Release', { nodes: [{ template: awx.addTemplate('Step', { asksInventory: true }), inventory }] });
    expect(statuses(await run('a', 'b'))).toEqual({ a: 'unreachable', b: 'configured' });
    expect(touched()).toEqual(['b']);
  });
});

describe.each([true, false])('one run makes one job (the template prompts for variables: %s)', (asksVariables) => {
  it.each(['lost', 'accepted-502', 'late'] as Mishap[])('when the answer to its launch is %s', async (mishap) => {
    const { awx, run } = await setUp({}, { 'launch-wait': '1m' });
    const template = awx.addTemplate('Deploy', { asksVariables });
    await run('a');
    awx.faults.mishap = ({ isLaunch }) => {
      // A person's launch on the same host is not this run's, nor is the last run's, nor a run's on another host.
      if (isLaunch) awx.launch(template, { limit: 'a' }, 99);
      if (isLaunch) awx.launch(template, { limit: 'b' }, 7);
      return isLaunch && mishap;
    };
    expect(statuses(await run('a'))).toEqual({ a: 'configured' });
    expect(awx.launches).toHaveLength(4);
    expect(awx.requests.at(-1)!.path).toContain(`/jobs/${awx.launches[3]!.job}/`);
  });

  it('or none, and says so only after the wait, when its launch never arrived', async () => {
    const { awx, run } = await setUp();
    awx.addTemplate('Deploy', { asksVariables });
    awx.faults.mishap = ({ isLaunch }) => isLaunch && '502';
    expect(await run('a')).toEqual({ kind: 'postponed', error: expect.stringContaining('AWX made no job') });
    expect(awx.requests.filter(({ isLaunch }) => isLaunch)).toHaveLength(1);
  });

  it('when the server stops at any request, and goes on later', async () => {
    const { awx, store } = await setUp({}, { 'launch-wait': '1m' });
    awx.addTemplate('Deploy', { asksVariables });
    for (let last = 1, wasStopped = true; wasStopped; last++) {
      const [run, stop, before] = [store(['a', 'unknown']), new AbortController(), awx.launches.length];
      let requests = 0;
      awx.faults.mishap = () => {
        if (++requests === last) stop.abort();
      };
      const outcome = await run.go({ signal: stop.signal }).catch(() => run.go());
      wasStopped = stop.signal.aborted;
      expect(statuses(outcome)).toEqual({ a: 'configured', unknown: 'unreachable' });
      expect(awx.launches.length - before).toBe(1);
    }
  });
});

it('rides out a gateway that fails every other request', async () => {
  const { awx, run } = await setUp();
  awx.addTemplate('Deploy');
  awx.faults.mishap = ({ isLaunch }) => awx.requests.length % 2 === 0 && (isLaunch ? 'accepted-502' : '502');
  expect(statuses(await run('a'))).toEqual({ a: 'configured' });
  expect(awx.launches).toHaveLength(1);
});

it('launches nothing once the reconciler has withdrawn the run', async () => {
  const { awx, store } = await setUp();
  awx.addTemplate('Deploy');
  await expect(store(['a']).go({ launching: () => Promise.reject(new Error('held')) })).rejects.toThrow('held');
  expect(awx.launches).toEqual([]);
});

describe('when a host may not be touched any more after the launch', () => {
  const canceled = (kind: string) => ({ kind, error: expect.stringContaining('was canceled: b is in maintenance') });
  const objection = () => 'b is in maintenance';

  it('a job that still waits is canceled, and that is no failure, even after a restart', async () => {
    const { awx, store, touched } = await setUp();
    awx.addTemplate('Deploy');
    awx.faults.queue = () => true;
    const [run, asked] = [store(['a', 'b', 'unknown']), vi.fn(objection).mockReturnValueOnce(undefined as never)];
    expect(await run.go({ objection: asked })).toEqual(canceled('postponed'));
    expect(asked.mock.calls).toEqual(Array(2).fill([['a', 'b']]));
    expect(await run.go()).toEqual(canceled('postponed'));
    expect([awx.launches.length, touched()]).toEqual([1, []]);
  });

  it.each(['Second', 'workflow_approval'])('a workflow is canceled where it waits: %s', async (step) => {
    const { awx, store, touched } = await setUp({}, WORKFLOW);
    awx.addTemplate('Release', { nodes: [awx.addTemplate('First'), 'approval', awx.addTemplate('Second')] });
    awx.faults.queue = ({ template, type }) => (template?.name ?? type) === step;
    expect(await store(['a', 'b']).go({ objection })).toEqual(canceled('interrupted'));
    expect(touched()).toEqual(['a', 'b']);
  });

  it('a play that has begun is not cut short', async () => {
    const { awx, store } = await setUp();
    awx.addTemplate('Deploy');
    awx.faults.hold = true;
    awx.faults.mishap = ({ path }) => {
      if (path.includes('job_events')) awx.faults.hold = false;
    };
    expect(statuses(await store(['a', 'b']).go({ objection }))).toEqual({ a: 'configured', b: 'configured' });
  });
});

it("syncs a constructed inventory's input before the inventory itself", async () => {
  const { awx, run } = await setUp();
  const inventory = awx.addConstructed(1);
  awx.addTemplate('Deploy', { inventory });
  expect(statuses(await run('a'))).toEqual({ a: 'configured' });
  awx.inventories.get(inventory)!.inputs = [];
  expect(await run('a')).toEqual(refusal('sees no input inventory'));
});

describe('a workflow', () => {
  async function release(...steps: TemplateOptions[]) {
    const { awx, run, touched } = await setUp({}, WORKFLOW);
    const [first, ...later] = steps.map((step, index) => awx.addTemplate(`Step ${index}`, step));
    awx.addTemplate('Release', { nodes: [first!, 'approval', awx.addTemplate('Inner', { nodes: later })] });
    return { results: statuses(await run('a', 'b')), touched: touched() };
  }

  it('configures a host that every step leaves whole', async () => {
    expect(await release({}, {}, failing('b'))).toEqual({
      results: { a: 'configured', b: 'failed' },
      touched: ['a', 'b', 'a', 'b', 'a', 'b'],
    });
  });

  it("does not configure a host whose later steps another host's failure kept from running", async () => {
    expect((await release(failing('b', 'unreachable'), {})).results).toEqual({ a: 'interrupted', b: 'unreachable' });
    expect((await release({}, failing('b'), {})).results).toEqual({ a: 'interrupted', b: 'failed' });
  });

  it('does not take a dry run for the real one', async () => {
    const { results } = await release({ jobType: 'check' }, failing('b', 'untouched'));
    expect(results).toEqual({ a: 'configured', b: 'skipped' });
  });

  it('is what a sliced template starts, and a slice without hosts fails nobody', async () => {
    const { awx, run } = await setUp();
    awx.addTemplate('Deploy', { slices: 3, ...failing('b') });
    awx.faults.mishap = ({ isLaunch }) => isLaunch && 'lost';
    expect(statuses(await run('a', 'b'))).toEqual({ a: 'configured', b: 'failed' });
  });
});

describe('the check for the doctor', () => {
  async function check(settings: object, ...templates: [string, TemplateOptions?][]) {
    const { awx, runner } = await setUp({}, settings);
    for (const template of templates) awx.addTemplate(...template);
    const [result] = await runner.check(new AbortController().signal);
    expect(awx.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
    return result;
  }

  it.each([
    [100, 'Deploy'],
    ['C++Payments', 'C'],
    ['a+b / c?++Payments', 'a+b / c?'],
  ])('finds the template %s', async (given, name) => {
    const message = `may sync 1 inventory source, and launch the job template "${name}" with a limit`;
    expect(await check({ 'job-template': given }, [name, { organization: 'Payments' }])).toMatchObject({ message });
  });

  it.each<[string, object, ...[string, TemplateOptions?][]]>([
    ['has no job template "Deploy"', {}],
    ['has no job template "Deploy++Other"', { 'job-template': 'Deploy++Other' }, ['Deploy']],
    ['Several organizations', {}, ['Deploy'], ['Deploy', { organization: 'Other' }]],
    ['does not prompt for a limit', {}, ['Deploy', { asksLimit: false }]],
    ['has no inventory', {}, ['Deploy', { inventory: null }]],
    ['only checks', {}, ['Deploy', { jobType: 'check' }]],
    ['needs version', {}, ['Deploy', { variablesNeeded: ['version'] }]],
    ['would ignore tier', { 'extra-vars': { tier: 1 } }, ['Deploy', { asksVariables: false }]],
    ['no inventory source "9"', { 'inventory-sources': [9] }, ['Deploy']],
    ['runs no job template', WORKFLOW, ['Release', { nodes: ['approval'] }]],
  ])('fails with "%s"', async (text, settings, ...templates) => {
    expect(await check(settings, ...templates)).toMatchObject({
      status: 'failed',
      message: expect.stringContaining(text),
    });
  });
});

it.each([
  [{}, 'exactly one of'],
  [{ 'job-template': 'a', 'workflow-template': 'b' }, 'exactly one of'],
  [{ 'job-template': 'a', url: 'https://me:hunter2@awx.example.com' }, 'must hold no password'],
  [{ 'job-template': 'a', url: 'awx.example.com' }, 'must be a URL'],
  [{ 'job-template': 'a', 'token-file': 'hunter2' }, 'cannot be read'],
  [{ 'job-template': 'a', 'ca-file': 'token' }, 'PEM'],
])('the settings %j are refused', async (given, text) => {
  const { folder } = await setUp();
  const { error } = awxSettings(folder).safeParse({ url: 'https://awx.example.com', 'token-file': 'token', ...given });
  expect(error?.message).toContain(text);
  expect(error?.message).not.toContain('hunter2');
});
