// Delivery from the real journal and store to a receiver on loopback.
import { createHmac } from 'node:crypto';
import { cpSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Webhook } from 'standardwebhooks';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { webhookFindings } from '../../../automation/webhooks/findings.js';
import { webhookSettings } from '../../../automation/webhooks/settings.js';
import { deliverWebhooks } from '../../../automation/webhooks/webhooks.js';
import { cursorsOf } from '../../../server/webhooks.js';
import { tempFolder, writeFiles } from '../../support/files.js';
import { openJournal, stopClock, tick } from '../../support/journal.js';
import { host } from '../../support/states.js';
import { describeStores } from '../../support/stores.js';
import { Backend } from '../../support/sync.js';
import { SECRET, startReceiver } from './harness.js';

beforeEach(stopClock);

type Journal = Awaited<ReturnType<typeof openJournal>>;

const TOKEN = 'token-for-the-rulebook';
const DAY = 86_400_000;
const hosts = (...names: string[]) => ({ web: names.map((name) => host(name)) });
const added = (...names: string[]) => names.map((name) => `kabang.host.added ${name}`);
const eventually = <Value>(read: () => Value) => expect.poll(read, { interval: 5 });

async function findingsIn({ store }: Journal) {
  return (await store.webhooks()).flatMap((each) => webhookFindings(each, Date.now()));
}

async function caughtUp(journal: Journal) {
  const { next } = await journal.page();
  await eventually(async () => (await journal.store.webhooks()).every(({ record }) => record.cursor === next)).toBe(
    true,
  );
}

function deliver(journal: Journal, ...webhooks: object[]) {
  tick();
  const folder = tempFolder({ secret: `${SECRET}\n`, token: TOKEN });
  const settings = webhookSettings(folder).parse(
    webhooks.map((each) => ({ name: 'cmdb', 'secret-file': 'secret', ...each })),
  );
  const [stopping, logged] = [new AbortController(), [] as string[]];
  const log: any = { info: (line: string) => logged.push(line), warn: (line: string) => logged.push(line) };
  const events = { read: journal.page, next: (question: object) => sleep(5).then(() => journal.page(question)) };
  const parts = { events, log, count() {}, signal: stopping.signal, backOff: { firstMs: 1, longestMs: 10 } };
  const done = deliverWebhooks(settings, {
    ...parts,
    cursors: cursorsOf({ store: journal.store as any, term: journal.term }),
  });
  const stop = () => (stopping.abort(), done);
  onTestFinished(stop);
  return { stop, logged, folder };
}

async function setUp(options = {}) {
  const backend = new Backend();
  const journal = await openJournal(backend, options);
  await journal.apply(hosts('old'));
  return { backend, journal, receiver: await startReceiver() };
}

test('an event is a signed CloudEvent, with the token if there is one', async () => {
  const { journal, receiver } = await setUp();
  deliver(journal, { url: `${receiver.url}/hook?key=1`, 'token-file': 'token' });
  await journal.apply(hosts('old', 'a'));
  await eventually(receiver.lines).toEqual(added('a'));

  const [event] = await journal.events();
  const { method, path, headers, body } = receiver.requests[0]!;
  expect(new Webhook(SECRET).verify(body, headers)).toEqual({
    specversion: '1.0',
    id: event!.id,
    source: '/kabang',
    type: 'kabang.host.added',
    time: event!.time,
    subject: 'a',
    datacontenttype: 'application/json',
    data: event,
  });
  const hmac = createHmac('sha256', 'a secret of thirty-two bytes....');
  expect({ method, path, ...headers }).toMatchObject({
    method: 'POST',
    path: '/hook?key=1',
    authorization: `Bearer ${TOKEN}`,
    'content-type': 'application/cloudevents+json; charset=utf-8',
    'webhook-id': event!.id,
    'webhook-signature': `v1,${hmac.update(`${event!.id}.${headers['webhook-timestamp']}.${body}`).digest('base64')}`,
  });
});

test('a second secret in the file signs too, without a restart', async () => {
  const { journal, receiver } = await setUp();
  const { folder } = deliver(journal, { url: receiver.url });
  const next = `whsec_${Buffer.alloc(24, 1).toString('base64')}`;
  writeFiles(folder, { secret: `${SECRET}\n${next}\n` });
  await journal.apply(hosts('old', 'a'));
  await eventually(receiver.lines).toHaveLength(1);
  const { body, headers } = receiver.requests[0]!;
  for (const secret of [SECRET, next])
    expect(new Webhook(secret).verify(body, headers)).toMatchObject({ subject: 'a' });
});

describeStores('a webhook', (newLocation) => {
  test('starts at now, goes on after a restart or a replica that lacked it, and starts anew after a day away', async () => {
    const { journal, receiver } = await setUp({ location: await newLocation() });
    await journal.apply(hosts('old', 'before'));
    const first = deliver(journal, { url: receiver.url, events: 'host.added' });
    await journal.apply(hosts('a'));
    await caughtUp(journal);
    await first.stop();

    await journal.apply(hosts('a', 'b'));
    const second = deliver(journal, { url: receiver.url, events: 'host.added' });
    await caughtUp(journal);
    await second.stop();

    await deliver(journal).stop();
    await journal.apply(hosts('a', 'b', 'meanwhile'));
    const third = deliver(journal, { url: receiver.url, events: 'host.added' });
    await caughtUp(journal);
    await third.stop();

    await deliver(journal).stop();
    await journal.apply(hosts('unheard'));
    vi.setSystemTime(Date.now() + DAY);
    deliver(journal, { url: receiver.url });
    await journal.apply(hosts('unheard', 'c'));
    await eventually(receiver.lines).toEqual(added('a', 'b', 'meanwhile', 'c'));
  });

  test('sends nothing more, and keeps its cursor, once another replica has taken over', async () => {
    const { journal, receiver } = await setUp({ location: await newLocation() });
    const { logged } = deliver(journal, { url: receiver.url });
    await caughtUp(journal);
    await journal.apply(hosts('old', 'a', 'b', 'c'));
    await caughtUp(journal);
    receiver.answer = () => [503];
    await journal.apply(hosts('old', 'a', 'b', 'c', 'd', 'e'));
    await eventually(() => findingsIn(journal)).toHaveLength(1);
    const before = await journal.store.webhooks();
    await journal.store.lead(undefined);
    receiver.answer = () => [204];
    await eventually(() => logged.join()).toContain('another replica has taken over');
    // Only the event that was under way.
    expect(receiver.lines()).toHaveLength(4);
    expect(await journal.store.webhooks()).toEqual(before);
  });
});

test('a receiver that refuses gets the same event until it accepts, and then the rest in order', async () => {
  const { journal, receiver } = await setUp();
  const answers = [500, 400, 301, 410, 429];
  receiver.answer = () => [answers.shift() ?? 200, { location: '/elsewhere' }];
  deliver(journal, { url: receiver.url });
  const names = Array.from({ length: 120 }, (_, index) => `h${index}`);
  await journal.apply(hosts('old', ...names));
  await journal.apply(hosts(...names));
  await eventually(() => receiver.accepted.length).toBe(121);
  const ids = (await journal.events()).map(({ id }) => id);
  expect(receiver.requests.map(({ headers }) => headers['webhook-id'])).toEqual([...Array(5).fill(ids[0]), ...ids]);
  expect(new Set(receiver.requests.map(({ path }) => path))).toEqual(new Set(['/']));
});

test('a dead receiver delays nobody else, and has a finding that holds no secret until it is back', async () => {
  const { journal, receiver } = await setUp();
  const [refusing, hanging, patient] = [await startReceiver(), await startReceiver(), await startReceiver()];
  refusing.answer = () => [401];
  hanging.answer = () => undefined;
  patient.answer = () => [429, { 'retry-after': '600' }];
  const { logged } = deliver(
    journal,
    { name: 'hanging', url: hanging.url, timeout: '1h' },
    { name: 'patient', url: patient.url },
    { name: 'refusing', url: `${refusing.url}/secret-path?secret-key`, 'token-file': 'token' },
    { url: receiver.url },
  );
  await journal.apply(hosts('old', 'a'));
  await journal.apply(hosts('old', 'a', 'b'));
  await eventually(receiver.lines).toEqual(added('a', 'b'));
  await eventually(() => findingsIn(journal)).toMatchObject([
    {
      code: 'webhook-failing',
      message: expect.stringMatching(/refusing has delivered nothing since .* answered 401$/),
    },
  ]);
  const told = JSON.stringify([logged, await journal.store.webhooks()]);
  for (const secret of [TOKEN, SECRET.slice(6), 'secret-path', 'secret-key']) expect(told).not.toContain(secret);

  refusing.answer = () => [200];
  await eventually(refusing.lines).toEqual(added('a', 'b'));
  await eventually(() => findingsIn(journal)).toEqual([]);
  await eventually(() => patient.requests).toHaveLength(1);
});

test.each(['after its first event', 'from its start'])(
  'when retention overtakes a receiver that is dead %s, it is told, and gets what is left',
  async (when) => {
    const { journal, receiver } = await setUp();
    receiver.answer = () => [503];
    const first = deliver(journal, { url: receiver.url });
    if (when === 'from its start') {
      await first.stop();
      await eventually(() => journal.store.webhooks()).toHaveLength(1);
    } else await caughtUp(journal);
    await journal.apply(hosts('old', 'lost'));
    await first.stop();
    const second = deliver(journal, { url: receiver.url });
    await eventually(() => findingsIn(journal)).toHaveLength(1);
    await second.stop();

    const cut = await journal.apply(hosts('old', 'lost', 'also-lost'));
    await journal.apply(hosts('old', 'lost', 'also-lost', 'kept'));
    await journal.page();
    await journal.store.expire(journal.term, cut + 1);
    receiver.answer = () => [200];
    deliver(journal, { url: receiver.url });
    await eventually(receiver.lines).toEqual(['kabang.events.missed', ...added('kept')]);
    expect(await findingsIn(journal)).toMatchObject([{ code: 'webhook-gap' }]);
    tick(DAY);
    expect(await findingsIn(journal)).toEqual([]);
  },
);

test('retention does not overtake a webhook that wants only rare events', async () => {
  const { journal, receiver } = await setUp();
  const first = deliver(journal, { url: receiver.url, events: ['host.removed'] });
  await journal.apply(hosts('old', 'a'));
  const cut = await journal.apply(hosts('old', 'a', 'b'));
  await caughtUp(journal);
  await first.stop();
  await journal.store.expire(journal.term, cut + 1);
  await journal.apply(hosts('a', 'b'));
  deliver(journal, { url: receiver.url, events: ['host.removed'] });
  await eventually(receiver.lines).toEqual(['kabang.host.removed old']);
});

test('after a restore the receiver is told, since a host that it heard of may be gone with no event', async () => {
  const [folder, backup] = [tempFolder(), tempFolder()];
  const { backend, receiver, ...first } = await setUp({ location: { type: 'sqlite', folder } });
  async function session(journal: Journal, ...names: string[]) {
    const { stop } = deliver(journal, { url: receiver.url });
    await journal.apply(hosts('old', ...names));
    await caughtUp(journal);
    await stop();
    await journal.close();
  }
  const open = (where: string) => openJournal(backend, { location: { type: 'sqlite', folder: where } });
  await session(first.journal, 'a');
  cpSync(folder, backup, { recursive: true });
  await session(await open(folder), 'a', 'brief');
  await session(await open(backup), 'a', 'b');
  await session(await open(backup), 'a', 'b', 'c');
  expect(receiver.lines()).toEqual([...added('a', 'brief'), 'kabang.events.missed', ...added('b', 'c')]);
});

test.each([
  [{ 'secret-file': 'short' }, 'must hold 24 or more bytes'],
  [{ 'secret-file': 'words' }, 'must hold 24 or more bytes'],
  [{ 'secret-file': 'hunter2' }, 'cannot be read'],
  [{ 'token-file': 'words' }, 'must hold one token'],
  [{ events: ['host.deleted'] }, 'host.removed'],
  [{ name: 'other' }, 'is that of webhooks[0] too'],
])('the settings %j are refused', (given, text) => {
  const folder = tempFolder({ secret: SECRET, short: 'whsec_hunter2=', words: 'hunter2 '.repeat(9) });
  const good = { name: 'cmdb', url: 'https://cmdb.example.com', 'secret-file': 'secret' };
  const { error } = webhookSettings(folder).safeParse([
    { ...good, name: 'other' },
    { ...good, ...given },
  ]);
  expect(error?.message).toContain(text);
  expect(error?.message).not.toContain('hunter2');
});
