// The boxes on either side of an application in the picture of its calls.
import type { Dependency, DependencyList, Party } from '../../../../../core/model/dependencies.js';
import { formatCount } from '../../../text/format.js';

/** The table under the picture has the rest. */
const MOST_BOXES = 8;

export interface Neighbour {
  name: string;
  detail: string;
  /** Only if it is one known application. */
  party?: Party;
  ports: string[];
  /** No call to it, or from it, is certain. */
  doubtful: boolean;
  warned: boolean;
}

type Box = Pick<Neighbour, 'name' | 'detail' | 'party'>;

function boxOf(party: Party): Box {
  const [project, service, name = ''] = party.id.split('/');
  return { name, detail: [party.environment, `${project}/${service}`].filter(Boolean).join(' · '), party };
}

export function callerOf({ caller }: Dependency): Box {
  return boxOf(caller);
}

export function calleeOf({ host, outcome, callees: [first], total_callees: total }: Dependency): Box {
  if (first && outcome === 'joined') return boxOf({ id: first.id, environment: first.environment });
  return { name: host, detail: first ? `one of ${formatCount(total)} applications` : 'external' };
}

/** Each once, however many calls it has. Those with a warning come first, so that none is cut off. */
export function neighboursOf({ dependencies, total }: DependencyList, endOf: (call: Dependency) => Box): Neighbour[] {
  const byBox = new Map<string, Neighbour>();
  for (const call of dependencies) {
    const box = endOf(call);
    const key = JSON.stringify(box);
    const { ports = [], doubtful = true, warned = false } = byBox.get(key) ?? {};
    const port = call.port === null ? [] : [call.protocol === 'udp' ? `${call.port}/udp` : String(call.port)];
    byBox.set(key, {
      ...box,
      ports: [...new Set([...ports, ...port])],
      doubtful: doubtful && call.outcome === 'ambiguous',
      warned: warned || call.warnings.length > 0,
    });
  }
  const all = [...byBox.values()].sort((a, b) => Number(b.warned) - Number(a.warned));
  const isWhole = total === dependencies.length;
  if (isWhole && all.length <= MOST_BOXES) return all;
  const shown = all.slice(0, MOST_BOXES - 1);
  const name = isWhole ? `${all.length - shown.length} more` : 'More';
  return [...shown, { name, detail: 'in the list below', ports: [], doubtful: true, warned: false }];
}
