import fc from 'fast-check';
import { expect, it } from 'vitest';
import { connect } from '../../../core/client/connect.js';
import { discoveryProblem } from '../../../core/client/discovery-shape.js';
import { httpFeed } from '../../../core/client/feed.js';
import { discoveryAnswer, sendJson, startMock } from '../../support/mock-api.js';

async function feedAnswering(body: unknown) {
  const mock = await startMock((_request, response) => sendJson(response, body));
  return { mock, feed: httpFeed(connect(mock)) };
}

it('asks for everything at once, and then waits for changes', async () => {
  const answer = { ...discoveryAnswer(), added_by_a_newer_server: true };
  const { mock, feed } = await feedAnswering(answer);
  expect(await feed.next(undefined)).toEqual(answer);
  await feed.next('a/1&2');
  expect(mock.requests.map(({ url }) => url)).toEqual([
    '/api/resources?view=discovery',
    '/api/resources?view=discovery&since=a%2F1%262&wait=25',
  ]);
});

it('does not wait on the first request after a failure', async () => {
  const mock = await startMock((_request, response) =>
    sendJson(response, mock.requests.length === 1 ? {} : discoveryAnswer()),
  );
  const feed = httpFeed(connect(mock));
  await expect(feed.next('r0')).rejects.toThrow('discovery view');
  await feed.next('r0');
  await feed.next('r0');
  expect(mock.requests.map(({ url }) => url!.includes('wait='))).toEqual([true, false, true]);
});

it('pauses when a server answers that nothing changed without having waited', async () => {
  const { feed } = await feedAnswering(discoveryAnswer({ revision: 'r1', full: false }));
  await expect(feed.next('r1', AbortSignal.timeout(200))).rejects.toThrow(/abort/);
});

it.each([
  ['a list', [], 'it is not a JSON object'],
  ['null', null, 'it is not a JSON object'],
  ['an empty object', {}, '"revision" is missing'],
  ["Terraboard's error with status 200", { error: 'Failed', details: 'no rows' }, '"revision" is missing'],
  ['the ordinary view', { revision: 'r', full: true, removed: [], states: [] }, '"findings" is missing'],
  ['null for the states', { ...discoveryAnswer(), states: null }, '"states" is missing'],
  ['half a state', { ...discoveryAnswer(), states: [{ id: 'a/b' }] }, '"states[0].source" is missing'],
  ['changes that were not asked for', discoveryAnswer({ full: false }), 'it holds only changes'],
])('never reads %s as an empty fleet', async (_title, body, problem) => {
  const { feed } = await feedAnswering(body);
  await expect(feed.next(undefined)).rejects.toThrow(`did not give Kabang's discovery view: ${problem}`);
});

it('takes no other JSON for an answer, nor an answer that lacks a member', () => {
  const member = fc.constantFrom(...Object.keys(discoveryAnswer()));
  fc.assert(
    fc.property(fc.jsonValue(), member, (value, name) => {
      expect(discoveryProblem(value)).toBeTypeOf('string');
      expect(discoveryProblem({ ...discoveryAnswer(), [name]: undefined })).toContain(name);
      expect(discoveryProblem({ ...discoveryAnswer(), states: [value] })).toContain('states[0]');
    }),
  );
});
