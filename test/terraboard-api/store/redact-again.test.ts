import { expect, onTestFinished, test } from 'vitest';
import { REDACTED } from '../../../core/model/formats.js';
import { redactionSettings } from '../../../terraboard-api/state/redact.js';
import { openDatabase } from '../../../terraboard-api/store/database.js';
import { redactAgain } from '../../../terraboard-api/store/redact-again.js';
import { compress, PACK_LENGTH, packVersion } from '../../../terraboard-api/store/packing.js';
import { madeUp } from '../../support/made-up.js';
import { block, format4, resourceOf } from '../../support/reading.js';
import { host, stateText } from '../../support/states.js';
import { storedText } from '../../support/stored-text.js';
import { describeStores } from '../../support/stores.js';
import { Backend, openSync, type SyncOptions } from '../../support/sync.js';
import { TOKENS } from '../../support/corpus/secrets.js';

const PATH = 'web.tfstate';
const [OLD, NEW, MARKED] = [madeUp('old', 16), madeUp('new', 16), madeUp('marked', 16)];

/** Any change of the rules has the same effect as an upgrade. */
const OTHER_RULES = { names: ['unused'] };

async function open(backend: Backend, options: SyncOptions) {
  const sync = await openSync(backend, options);
  let closed: Promise<void> | undefined;
  const close = () => (closed ??= sync.close());
  onTestFinished(close);
  return { ...sync, close, apply: (text: string) => (backend.write(PATH, text), sync.cycle()) };
}

/** With the `original` already hidden, it is stored as by rules that did not look for its copies. */
function withCopies(secret: string, original: string, hosts: string[]) {
  return stateText([
    { type: 'terraform_remote_state', name: 'a', attributes: { outputs: { value: original } } },
    {
      type: 'aws_instance',
      name: 'vm',
      attributes: { id: 'i-1', tags: { note: `use ${secret}`, stage: 'production' } },
    },
    ...hosts.map((name) => host(name, { labels: { copy: secret, stage: 'production' } })),
  ]);
}

describeStores('changed rules', (newLocation) => {
  test('go on from where a killed start had got to, unless they have changed again', async () => {
    const [location, backend] = [await newLocation(), new Backend()];
    for (const name of 'abcde') backend.write(`${name}.tfstate`, stateText([host(name)]));
    const first = await open(backend, { location });
    await first.cycle();
    await first.close();

    const { db, close } = await openDatabase(location, 'write');
    onTestFinished(close);
    async function statesDone(name: string, most: number) {
      const rules = { ...first.settings, redaction: redactionSettings.parse({ names: [name] }) };
      let done = 0;
      const transact = (work: any) => (done < most ? (done++, db.transaction().execute<void>(work)) : Promise.reject());
      await redactAgain(db, transact, rules).catch(() => {});
      return done;
    }
    expect([await statesDone('x', 2), await statesDone('x', 9), await statesDone('y', 9)]).toEqual([2, 3, 5]);
  });

  test('reach past versions, with copies in other resources', async () => {
    const [location, backend] = [await newLocation(), new Backend()];
    const first = await open(backend, { location });
    await first.apply(stateText([host('a')]));
    const resources = [
      resourceOf('a_b', { script: `git clone ${TOKENS.GitHub}`, kept: 'plain-text' }),
      resourceOf('acme_api_key', { value: OLD }),
      resourceOf('c_d', { copy: `x${OLD}` }),
    ];
    const past = packVersion({ lineage: null, serial: 0, terraformVersion: null, resources, outputs: [] });
    await first.store.addPastVersion(first.term, `lab/${PATH}`, 'v0', past);
    const secrets = new RegExp(`${TOKENS.GitHub}|${OLD}`, 'g');
    expect((await storedText(location)).match(secrets)).toHaveLength(3);
    await first.close();

    await open(backend, { location, redaction: OTHER_RULES });
    const stored = await storedText(location);
    expect(stored).not.toMatch(secrets);
    expect(stored).toContain('plain-text');
  });

  test('reach a version that is too large to hold, whose secret comes after its copy', async () => {
    const [location, backend] = [await newLocation(), new Backend()];
    const first = await open(backend, { location });
    await first.apply(stateText([host('a')]));
    const filler = Array.from({ length: 20 }, (_, at) => resourceOf(`filler_${at}`, { text: ' '.repeat(PACK_LENGTH) }));
    const resources = [resourceOf('c_d', { copy: `x${OLD}` }), ...filler, resourceOf('acme_api_key', { value: OLD })];
    const deposed = [{ ...resourceOf('e_f', { old: `y${OLD}` }), deposed: '1' }];
    const past = packVersion({ lineage: null, serial: 0, terraformVersion: null, resources, deposed, outputs: [] });
    await first.store.addPastVersion(first.term, `lab/${PATH}`, 'v0', past);
    await first.close();

    await open(backend, { location, redaction: OTHER_RULES });
    const stored = await storedText(location);
    expect(stored.includes(OLD)).toBe(false);
    expect(stored.match(/"(?:copy|old)":"[^"]*"/g)?.sort()).toEqual([`"copy":"x${REDACTED}"`, `"old":"y${REDACTED}"`]);
    expect(new Set(stored.match(/"type":"filler_\d+","name"/g)).size).toBe(20);
  });

  test('reach copies whose original was never stored, once the state is read again, even after a restart', async () => {
    const [location, backend] = [await newLocation(), new Backend()];
    const first = await open(backend, { location });
    await first.apply(withCopies(OLD, REDACTED, ['a']));
    await first.apply(withCopies(NEW, REDACTED, ['a', 'gone']));
    await first.apply(withCopies(NEW, REDACTED, ['a', 'b']));
    const before = await storedText(location);
    for (const table of ['packs', 'journal']) {
      for (const secret of [OLD, NEW]) expect(before).toMatch(new RegExp(`^(?:${table}\\.|\\{).*${secret}`, 'm'));
    }
    await first.close();

    await (await open(backend, { location, redaction: OTHER_RULES })).close();
    backend.locked.add(PATH);
    const last = await open(backend, { location, redaction: OTHER_RULES });
    const view = await last.apply(withCopies(NEW, NEW, ['a']));
    expect(view.hosts).toEqual(['a', '(b)']);
    expect(JSON.stringify(view).match(/production/g)).toHaveLength(3);
    for (const text of [JSON.stringify(view), await storedText(location)])
      expect(text).not.toMatch(RegExp(`${OLD}|${NEW}`));
  });

  test("reach the variables of Ansible's resources, which are published in another shape", async () => {
    const [location, backend] = [await newLocation(), new Backend()];
    const first = await open(backend, { location });
    await first.apply(
      stateText([
        { type: 'ansible_host', name: 'a', attributes: { inventory_hostname: 'a' } },
        { type: 'ansible_host_var', name: 'b', attributes: { inventory_hostname: 'a', key: 'unlock', value: OLD } },
        { type: 'ansible_group', name: 'c', attributes: { name: 'c', variables: { unlock: NEW } } },
      ]),
    );
    await first.close();

    const places = ['ansible_host_var.value', 'ansible_group.variables.unlock'];
    await open(backend, { location, redaction: { places } });
    expect(await storedText(location)).not.toMatch(RegExp(`${OLD}|${NEW}`));
  });

  test('reach deposed objects, and keep them', async () => {
    const [location, backend] = [await newLocation(), new Backend()];
    const first = await open(backend, { location });
    await first.apply(
      stateText([{ type: 'a_b', name: 'c', deposed: 'abcd1234', attributes: { unused: OLD, kept: 'plain-text' } }]),
    );
    expect(await storedText(location)).toContain(OLD);
    await first.close();

    await open(backend, { location, redaction: OTHER_RULES });
    const stored = await storedText(location);
    expect(stored).not.toContain(OLD);
    expect(stored).toContain('plain-text');
  });

  test('leave history alone when a value becomes a secret only later', async () => {
    const [location, backend] = [await newLocation(), new Backend()];
    const labelled = (note: string) => stateText([host('a', { labels: { note } })]);
    const first = await open(backend, { location });
    await first.apply(labelled('plain-text'));
    await first.close();

    const second = await open(backend, { location, redaction: OTHER_RULES });
    await second.cycle();
    await second.apply(labelled(TOKENS.GitHub));
    expect(await storedText(location)).toContain('plain-text');
  });

  test('reach plans, and states that were posted as plans', async () => {
    const [location, backend] = [await newLocation(), new Backend()];
    const first = await open(backend, { location });
    const state = format4([block('a_b', { pin: MARKED, kept: 'plain-text' }, [['pin']])], {
      pin: { sensitive: true, value: NEW },
    });
    const plan = { planned_values: {}, variables: { script: { value: `mysql -p${OLD}` } } };
    for (const posted of [state, { ...state, version: 5 }, plan]) {
      await first.store.addPlan({
        lineage: 'l',
        details: '{}',
        summary: '{}',
        secrets: null,
        data: compress(JSON.stringify(posted)),
        redaction: 'old',
      });
    }
    const secrets = new RegExp(`${MARKED}|${NEW}|${OLD}`, 'g');
    expect((await storedText(location)).match(secrets)).toHaveLength(5);
    await first.close();

    await open(backend, { location });
    const stored = await storedText(location);
    expect(stored).not.toMatch(secrets);
    expect(stored.match(/^plans\.data.*/gm)?.sort()).toEqual([
      expect.stringContaining('mysql -p(sensitive)'),
      expect.stringContaining('plain-text'),
      'plans.data: {}',
    ]);
  });
});
