// Many things with one name, where comparing each with every other is the easy mistake.
import { expect, it } from 'vitest';
import { Inventory } from '../../awx-inventory/inventory.js';
import { hostsCalled, traceHost } from '../../inspect/trace.js';
import { catalogOf, discoveryState, held, machine } from '../support/catalog.js';
import { application, host } from '../support/states.js';
import { workOf } from '../support/work.js';

/** Ten times as many take ten times the work, and a little more for sorting. Every pair would take a hundred times. */
async function expectLinear(run: (numbers: number[]) => void) {
  const workFor = (length: number) => workOf(() => run(Array.from({ length }, (_, at) => at)));
  const growth = (await workFor(3000)) / (await workFor(300));
  expect(growth).toBeGreaterThan(5);
  expect(growth).toBeLessThan(13);
}

it('lists and explains a hostname that thousands of declarations differ on, in linear work', async () => {
  await expectLinear((numbers) => {
    const hosts = numbers.map((at) => host('h', { ip: '10.0.0.1', labels: { at: String(at) } }, { name: `h${at}` }));
    const catalog = catalogOf([application(), ...hosts]);
    expect([...new Inventory(catalog).hosts()].map(({ members }) => members.length)).toEqual([numbers.length]);
    expect(traceHost(catalog, hostsCalled(catalog, 'h')[0]!).groups).toContain('app_shop__web__api');
  });
});

it('adopts thousands of machines with one name once each while they move to another state, in linear work', async () => {
  await expectLinear((numbers) => {
    const machines = (isHeld?: true) => numbers.map((at) => machine(`m${at}`, { name: 'web', held: isHeld }));
    const states = [
      discoveryState('s/old', [], { machines: machines(true) }),
      discoveryState('s/new', [], { machines: machines() }),
    ];
    const members = catalogOf(states, { adopt_machines: true }).applications.flatMap((each) => each.members);
    expect(members.map(({ declaration }) => `${declaration.address} ${declaration.state.id}`).sort()).toEqual(
      numbers.map((at) => `aws_instance.m${at} s/new`).sort(),
    );
  });
});

it('judges thousands of held hosts and undeclared machines at one address, in linear work', async () => {
  await expectLinear((numbers) => {
    const hosts = numbers.map((at) => held(host('h', { ip: '10.0.0.1', instance_id: 'i-old' }, { name: `h${at}` })));
    const machines = numbers.map((at) => machine(`m${at}`, { ips: ['10.0.0.1'] }));
    const catalog = catalogOf([discoveryState('s/old', hosts), discoveryState('s/new', [], { machines })]);
    expect(new Set(catalog.membersNamed('h').map(({ verdict }) => verdict))).toEqual(new Set(['address-shared']));
  });
});
