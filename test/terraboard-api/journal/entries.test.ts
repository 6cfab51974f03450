// A state's timeline, as the journal tells it.
import { expect, onTestFinished, test } from 'vitest';
import { entriesOf } from '../../../terraboard-api/journal/entries.js';
import { openDatabase, type StoreLocation } from '../../../terraboard-api/store/database.js';
import { host, stateText } from '../../support/states.js';
import { describeStores } from '../../support/stores.js';
import { Backend, openSync } from '../../support/sync.js';

const PATH = 'web.tfstate';

async function open(location: StoreLocation) {
  const backend = new Backend();
  const sync = await openSync(backend, { location });
  const { db, close } = await openDatabase(location, 'read');
  onTestFinished(() => close().then(sync.close));
  async function write(serial: number, names: string, top = {}) {
    const hosts = names.split(' ').map((name) => host(name));
    backend.write(PATH, stateText(hosts, { serial, ...top }));
    await sync.cycle();
  }
  const entries = () => entriesOf(db, `lab/${PATH}`);
  const timeline = async () =>
    (await entries()).map(({ type, serial, settled }) => `${type} ${serial}${settled ? '' : ' unsettled'}`);
  return { backend, write, entries, timeline, cycle: sync.cycle };
}

describeStores("a state's entries", (newLocation) => {
  test('a rollback is a new entry, and the earlier ones stay as they were', async () => {
    const { write, entries, timeline } = await open(await newLocation());
    await write(1, 'a');
    await write(2, 'a b');
    const earlier = await entries();
    await write(1, 'a');
    expect(await timeline()).toEqual(['version 1', 'version 2', 'restored 1']);
    const [first, second, third] = await entries();
    expect([first, second]).toEqual(earlier);
    expect([first.backend_id, third.backend_id, third.version]).toEqual(['v1', 'v3', first.version]);
  });

  test('versions in the middle of an apply are marked, and its last one settles when the lock goes', async () => {
    const { backend, write, cycle, timeline } = await open(await newLocation());
    await write(1, 'a');
    backend.locked.add(PATH);
    await write(2, 'a b');
    await write(3, 'a b c');
    expect(await timeline()).toEqual(['version 1', 'version 2 unsettled', 'version 3 unsettled']);
    backend.locked.clear();
    await cycle();
    expect(await timeline()).toEqual(['version 1', 'version 2 unsettled', 'version 3']);
  });

  test('a deletion, a return and another lineage are entries; a failed read is none', async () => {
    const { backend, write, cycle, timeline } = await open(await newLocation());
    await write(1, 'a');
    backend.write(PATH, '{"version": 4, "resou');
    await cycle();
    backend.files.clear();
    await cycle();
    await cycle();
    await write(1, 'a');
    await write(1, 'a', { lineage: 'lineage-2' });
    expect(await timeline()).toEqual(['version 1', 'deleted null', 'restored 1', 'lineage 1']);
  });
});
