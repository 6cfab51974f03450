// How a command reaches the fleet: through a server, or straight in the states.
import type { Automation } from '../automation/settings.js';
import { clientOf, type Client } from '../core/client/client.js';
import { connect, type Connection } from '../core/client/connect.js';
import type { HttpFeed } from '../core/client/feed.js';
import type { Api } from '../core/client/request.js';
import { ApiError, messageOf, UsageError } from '../core/model/errors.js';
import type { ReadingRules } from '../terraboard-api/state/rules.js';

export interface FleetAccess {
  readonly feed: HttpFeed;
  /** Only through a server. */
  readonly api?: Api;
  /** Only with no server: how the states are read. */
  readonly rules?: ReadingRules;
  /** Only with no server: those of the configuration. */
  readonly automations?: readonly Automation[];
}

/** Called once a command has checked its own flags. */
export type OpenFleet = () => Promise<FleetAccess>;

/** `name` says in an error whose address was wrong. */
export function connectAs(name: string, connection: Connection): Api {
  try {
    return connect(connection);
  } catch (error) {
    throw new UsageError(`${name}: ${messageOf(error)}`);
  }
}

/** States hold only the present. */
export function serverWithPast({ api }: FleetAccess): Client {
  if (api) return clientOf(api);
  throw new UsageError(
    '--at needs a server, since only its journal has the past: give --terraboard-url, and no states',
  );
}

/** Waiting does not cure a wrong token or a wrong URL. */
export function isHopeless(error: unknown): boolean {
  return error instanceof ApiError && [400, 401, 403, 404].includes(error.status);
}
