// Applications that call each other, in few words.
import { application, host } from './states.js';

/** An application, in `prod` unless it says otherwise, and its hosts as name to IP address. */
export function app(name: string, fields: Record<string, unknown> = {}, hosts: Record<string, string | null> = {}) {
  const names = { project: 'shop', environment: 'prod', ...fields, application: name };
  const { project, environment, zone } = names as Record<string, unknown>;
  const label = [project, name, environment, zone].filter(Boolean).join('_');
  return [
    application(names, { name: label }),
    ...Object.entries(hosts).map(([hostname, ip]) =>
      host(hostname, { project, application: name, environment, zone, ip }, { name: `${label}_${hostname}` }),
    ),
  ];
}
