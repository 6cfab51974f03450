// The thread behind past.ts. It renders a past catalog with the functions that render the live one.
import { parse } from 'node:querystring';
import { readOptions } from '../awx-inventory/query.js';
import { renderingInventory } from '../awx-inventory/render.js';
import type { Only } from '../core/model/access.js';
import type { Policy } from '../core/model/policy.js';
import type { Catalog } from '../fleet/catalog.js';
import { confine } from '../fleet/confine.js';
import { readQuery, withFilters } from '../fleet/query.js';
import { atOnce } from '../fleet/steps.js';
import { refuseIfNoHostsYet } from '../http-sd/no-hosts.js';
import { readSdPath } from '../http-sd/query.js';
import { Renderer } from '../http-sd/renderer.js';
import { DEPENDENCY_PARAMETERS, listDependencies } from '../inspect/dependencies.js';
import { allFindings } from '../inspect/findings.js';
import { listApplications, listHosts } from '../inspect/lists.js';
import { findingsQuery, askingForHost, listParameters, selectFindings } from '../inspect/routes.js';
import { PastFleet } from '../terraboard-api/journal/past-fleet.js';
import { fromStore } from '../terraboard-api/routes/store-errors.js';
import { openDatabase, type StoreLocation } from '../terraboard-api/store/database.js';
import { snapshotsOf } from '../terraboard-api/store/snapshot.js';
import { serveCalls } from '../terraboard-api/threads.js';
import { PAGE_VIEWS } from '../web/routes/routes.js';

export interface PastRequest {
  at: number;
  route: string;
  /** Without `at`. The route has checked it. */
  query: string;
  /** Of `/api/hosts/:name`. */
  name?: string;
  only: Only | undefined;
}

export interface PastSetting {
  location: StoreLocation;
  policy: Policy | undefined;
}

export interface PastAnswers {
  answer(request: PastRequest): Promise<Uint8Array>;
}

function render(whole: Catalog, { route, query, name = '', only }: PastRequest): Buffer | object | Promise<object> {
  const parameters = new URLSearchParams(query);
  const page = PAGE_VIEWS[route];
  if (page) return page.answer(confine(whole, only), readQuery(page.query, parse(query)));
  switch (route) {
    case '/api/findings':
      return selectFindings(allFindings(confine(whole, only)), readQuery(findingsQuery, parse(query)));
    case '/api/hosts':
    case '/api/applications': {
      const { q: search, ...page } = readQuery(withFilters(listParameters('')), parameters);
      return (route === '/api/hosts' ? listHosts : listApplications)(confine(whole, only), { ...page, search });
    }
    case '/api/dependencies': {
      const { q: search, ...page } = readQuery(
        withFilters({ ...listParameters(''), ...DEPENDENCY_PARAMETERS }),
        parameters,
      );
      return listDependencies(confine(whole, only), { ...page, search });
    }
    case '/api/hosts/:name':
      return atOnce(askingForHost(confine(whole, only), name));
    case '/inventory':
      return atOnce(renderingInventory(confine(whole, only), readOptions(parameters)));
    default:
      refuseIfNoHostsYet(whole, only !== undefined);
      return new Renderer().render(whole, readSdPath(`${route}?${query}`), only);
  }
}

export default serveCalls(({ location, policy }: PastSetting): PastAnswers => {
  let fleet: PastFleet | undefined;
  async function catalogAt(time: number): Promise<Catalog> {
    fleet ??= new PastFleet(snapshotsOf((await openDatabase(location, 'read')).db, location.type), policy);
    return fleet.at(time);
  }
  return {
    async answer(request) {
      const answer = await render(await fromStore(catalogAt(request.at)), request);
      return Buffer.isBuffer(answer) ? answer : Buffer.from(JSON.stringify(answer));
    },
  };
});
