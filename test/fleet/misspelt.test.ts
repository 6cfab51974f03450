import { expect, it } from 'vitest';
import { confine } from '../../fleet/confine.js';
import { findingsOf } from '../../fleet/findings.js';
import { catalogOf } from '../support/catalog.js';
import { application, host } from '../support/states.js';

const checkout = { application: 'checkout-api' };
const fleetWith = (names: object) =>
  catalogOf([
    application(checkout),
    application(),
    host('a', { ip: '10.0.0.1' }),
    host('b', { ip: '10.0.0.2', ...names }),
  ]);
const fixes = (catalog: ReturnType<typeof confine>) => findingsOf(catalog).map(({ fix }) => fix);

it('offers each side of a slip the name of the other', () => {
  expect(fixes(fleetWith({ application: 'chekout-api' }))).toEqual([
    "Did you mean shop/web/checkout-api? Correct the host's application, or else declare the application.",
    'Hosts name shop/web/chekout-api, which is not declared. Spell the application alike in both.',
  ]);
  expect(fixes(fleetWith({ ...checkout, project: 'Shop' }))[0]).toContain("checkout-api? Correct the host's project");
});

it('offers no name that is far off, or that the token may not see', () => {
  expect(fixes(fleetWith({ application: 'ledger' }))[0]).toMatch(/^Declare the application/);
  const theirs = confine(fleetWith({ ...checkout, project: 'shoq' }), { project: ['shoq'] });
  expect(fixes(theirs)).toEqual([expect.stringMatching(/^Declare the application/)]);
});
