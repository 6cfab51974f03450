// Tells a discovery answer from any other JSON. By hand, so that the inventory script starts without a schema library.
import type { Finding } from '../model/findings.js';
import type { Discovery, DiscoveryState, HostVerdict, Machine, Resource } from '../model/resources.js';
import { isObject } from '../model/values.js';

/** Gives the path to the first part of a value that is wrong (`""` for the value itself), or nothing. */
type Check = (value: unknown) => string | undefined;

function passing(holds: (value: unknown) => boolean): Check {
  return (value) => (holds(value) ? undefined : '');
}

function listOf(check: Check): Check {
  return (value) => {
    if (!Array.isArray(value)) return '';
    const index = value.findIndex((item) => check(item) !== undefined);
    return index < 0 ? undefined : `[${index}]${check(value[index])}`;
  };
}

/** Members that are not named are allowed: a newer server may add some. */
function objectOf<Shape>(members: { [Name in keyof Shape]?: Check }): Check {
  const checks = Object.entries(members) as [string, Check][];
  return (value) => {
    if (!isObject(value)) return '';
    for (const [name, check] of checks) {
      const path = check(value[name]);
      if (path !== undefined) return `.${name}${path}`;
    }
    return undefined;
  };
}

const text = passing((value) => typeof value === 'string');
const textOrNull = passing((value) => value === null || typeof value === 'string');
const flag = passing((value) => typeof value === 'boolean');
const object = passing(isObject);

const resource = objectOf<Resource>({ address: text, module: text, mode: text, type: text, attributes: object });

const machine = objectOf<Machine>({
  address: text,
  module: text,
  name: textOrNull,
  ids: listOf(text),
  ips: listOf(text),
  tags: object,
  running: flag,
});

const state = objectOf<DiscoveryState>({
  id: text,
  source: text,
  workspace: text,
  environment: textOrNull,
  resources: listOf(resource),
  machines: listOf(machine),
});

const verdicts = listOf(
  objectOf<HostVerdict>({ application: text, state: text, address: text, held: flag, verdict: text }),
);

const discovery = objectOf<Discovery>({
  revision: text,
  full: flag,
  removed: listOf(text),
  states: listOf(state),
  findings: listOf(objectOf<Finding>({ code: text, severity: text, message: text })),
  incomplete: listOf(text),
  adopt_machines: flag,
  verdicts: (value) => (value === undefined ? undefined : verdicts(value)),
});

/** Why a value is not a discovery answer; undefined if it is one. */
export function discoveryProblem(value: unknown): string | undefined {
  const path = discovery(value);
  if (path === undefined) return undefined;
  return path === '' ? 'it is not a JSON object' : `"${path.slice(1)}" is missing or of the wrong type`;
}
