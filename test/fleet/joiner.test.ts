import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isCandidate, joiner } from '../../fleet/join.js';

const maybe = (...values: unknown[]) => fc.constantFrom(undefined, ...values);
const place = {
  state: fc.constantFrom({ id: 'a' }, { id: 'b' }, { id: 'c' }),
  module: fc.constantFrom('', 'module.m'),
  fields: fc.record({ environment: maybe('prod', 'dev', 'qa'), zone: maybe('east', 'west', 'north') }),
};

function byTheRule(host, all) {
  const sharing = {
    module: ({ state, module }) => state === host.state && module === host.module,
    state: ({ state }) => state === host.state,
    environment: ({ fields }) => fields.environment === host.fields.environment,
    zone: ({ fields }) => fields.zone === host.fields.zone,
  };
  const join = { applications: all.filter((each) => isCandidate(host, each)), steps: [] as string[] };
  for (const [step, shares] of Object.entries(sharing)) {
    if (!join.applications.some(shares)) continue;
    join.applications = join.applications.filter(shares);
    join.steps.push(step);
  }
  return join;
}

it('joins each host as narrowing all declarations, step by step, would', () => {
  const hosts = fc.array(fc.record({ ...place, inheritsEnvironment: maybe(undefined, true) }), { minLength: 8 });
  fc.assert(
    fc.property(fc.array(fc.record(place)), hosts, (applications: any[], all: any[]) => {
      const joinOf = joiner(applications);
      for (const host of all) {
        const { applications: left, steps } = joinOf(host);
        expect({ applications: left, steps }).toEqual(byTheRule(host, applications));
      }
    }),
    { numRuns: 500 },
  );
});

it.each([
  ['zone', 'the same'],
  ['environment', 'the same'],
  ['zone', 'other'],
])(
  'looks at each of many declarations a few times, where each has its own %s and hosts have %s ones',
  (field, kind) => {
    const [count, state] = [300, { id: 'a' }];
    let looks = 0;
    const applications = Array.from({ length: count }, (_, at) => ({
      state,
      module: '',
      get fields() {
        looks++;
        return { [field]: `the same ${at}` };
      },
    }));
    const joinOf = joiner(applications as any);
    for (let at = 0; at < count; at++) joinOf({ state, module: '', fields: { [field]: `${kind} ${at}` } } as any);
    expect(looks / count).toBeLessThan(20);
  },
);
