// Thousands of things with one name. Work that grows with the square or the cube of these would time out.
import { expect, it } from 'vitest';
import { Inventory } from '../../awx-inventory/inventory.js';
import { hostsCalled, traceHost } from '../../inspect/trace.js';
import { catalogOf, discoveryState, machine } from '../support/catalog.js';
import { application, host } from '../support/states.js';

const many = <Item>(make: (at: number) => Item) => Array.from({ length: 3000 }, (_, at) => make(at));

it('lists and explains a hostname that thousands of declarations differ on', () => {
  const hosts = many((at) => host('h', { ip: '10.0.0.1', labels: { at: String(at) } }, { name: `h${at}` }));
  const catalog = catalogOf([application(), ...hosts]);
  expect([...new Inventory(catalog).hosts()].map(({ members }) => members.length)).toEqual([3000]);
  expect(traceHost(catalog, hostsCalled(catalog, 'h')[0]!).groups).toContain('app_shop__web__api');
});

it('adopts thousands of machines with one name once each while they move to another state', () => {
  const machines = (held?: true) => many((at) => machine(`m${at}`, { name: 'web', held }));
  const states = [
    discoveryState('s/old', [], { machines: machines(true) }),
    discoveryState('s/new', [], { machines: machines() }),
  ];
  const members = catalogOf(states, { adopt_machines: true }).applications.flatMap((each) => each.members);
  expect(members.map(({ hostname, declaration }) => `${hostname} ${declaration.state.id}`).sort()).toEqual(
    many((at) => `aws_instance.m${at} s/new`).sort(),
  );
});
