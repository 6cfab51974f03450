import { z } from 'zod';
import type { Catalog } from '../fleet/catalog.js';
import { confine } from '../fleet/confine.js';
import { atIf, withFilters } from '../fleet/query.js';
import { inTurns } from '../fleet/steps.js';
import type { App } from '../core/server/app.js';
import type { SendPast } from '../core/server/past.js';
import { PREPARED_ROUTE, PreparedAnswers } from '../core/server/prepared.js';
import { INVENTORY_PARAMETERS, optionsOf } from './query.js';
import { renderingInventory } from './render.js';

export interface InventoryDeps {
  /** Throws a 503 while there is none. */
  readonly catalog: () => Catalog;
  /** Share one with the other views, so that one limit bounds them all. */
  readonly prepared?: PreparedAnswers;
  /** Without it, `at` is refused. */
  readonly past?: SendPast;
}

const names = z.array(z.string());
const variables = z.record(z.string(), z.unknown());

const document = z
  .object({ _meta: z.object({ hostvars: z.record(z.string(), variables) }) })
  .catchall(z.object({ hosts: names, children: names.optional(), vars: variables.optional() }))
  .describe("What Ansible expects of a script's --list: each group by its name, and each host's variables");

const about = {
  tags: ['Ansible'],
  summary: 'The Ansible inventory',
  description: 'AWX deletes what a sync omits, so no hosts is a 409 and an incomplete fleet a 503, unless allowed.',
  response: { 200: document },
};

export function inventoryRoutes(app: App, { catalog, prepared = new PreparedAnswers(), past }: InventoryDeps): void {
  const schema = { ...about, querystring: withFilters({ ...INVENTORY_PARAMETERS, ...atIf(past) }) };
  app.get('/inventory', { ...PREPARED_ROUTE, schema }, ({ query, caller: { only } }, reply) => {
    if (past && query.at !== undefined) return past(reply, query.at);
    const whole = catalog();
    return prepared.send(reply, { revision: whole.revision, only }, () =>
      inTurns(renderingInventory(confine(whole, only), optionsOf(query))),
    );
  });
}
