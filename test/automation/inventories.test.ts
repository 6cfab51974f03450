import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { Inventories } from '../../automation/inventories.js';
import { readOptions } from '../../awx-inventory/query.js';
import { renderInventory } from '../../awx-inventory/render.js';
import { catalogOf } from '../support/catalog.js';
import { tempFolder } from '../support/files.js';
import { application, host } from '../support/states.js';

function fleetOf(count: number) {
  const hosts = Array.from({ length: count }, (_, at) =>
    host(`web${at}`, { ip: `10.0.${at >> 8}.${at & 255}`, zone: at % 2 ? '서울' : 'busan' }),
  );
  return catalogOf([application(), ...hosts]);
}

describe('the inventory of a run', () => {
  const inventories = new Inventories();
  afterEach(() => inventories.forget());

  /** Like a run, it deletes its file. */
  async function written(catalog: ReturnType<typeof fleetOf>, query = {}) {
    const path = join(tempFolder(), 'inventory.json');
    await inventories.write(path, catalog, readOptions(query), new AbortController().signal);
    const text = readFileSync(path, 'utf8');
    rmSync(path);
    return text;
  }

  it('is rendered once for runs with the same fleet and options', async () => {
    const catalog = fleetOf(600);
    const served = renderInventory(catalog, readOptions({})).toString();
    expect(await written(catalog)).toBe(served);
    const lookUp = vi.spyOn(catalog, 'membersNamed');
    expect(await Promise.all([written(catalog), written(catalog)])).toEqual([served, served]);
    expect(lookUp).not.toHaveBeenCalled();
    await inventories.forget();
    expect(await written(catalog)).toBe(served);
    expect(lookUp).toHaveBeenCalled();
  });

  it('is never that of another fleet, or of other options', async () => {
    const queries = [{}, { zone: 'busan' }, { address: 'hostname' }, { group_by: 'zone' }, { group_names: 'both' }];
    for (const catalog of [fleetOf(2), fleetOf(3)]) {
      for (const query of [...queries, ...queries]) {
        expect(await written(catalog, query)).toBe(renderInventory(catalog, readOptions(query)).toString());
      }
    }
  });

  it('is not a copy of one that was cut short', async () => {
    const catalog = fleetOf(600);
    const served = renderInventory(catalog, readOptions({})).toString();
    const real = catalog.membersNamed.bind(catalog);
    let calls = 0;
    vi.spyOn(catalog, 'membersNamed').mockImplementation((name) => {
      if (++calls === 1000) throw new Error('cut short');
      return real(name);
    });
    await expect(written(catalog)).rejects.toThrow('cut short');
    expect(await written(catalog)).toBe(served);
  });
});
