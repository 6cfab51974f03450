// What makes `kabang check` fail: the defaults, `--fail-on` and `--ignore`.
import { UsageError } from '../core/model/errors.js';
import { FINDING_CODES } from '../core/model/finding-codes.js';
import type { Finding, FindingCode } from '../core/model/findings.js';
import { distinct } from '../fleet/collections.js';
import { nearNames } from '../fleet/near.js';
import type { Preview } from './plan/preview.js';

export interface GateFlags {
  failOn?: string[];
  ignore?: string[];
}

const LOSSES = { 'lost-hosts': 'hosts', 'lost-targets': 'targets' } as const;
type Loss = keyof typeof LOSSES;

export interface Gate {
  readonly losses: readonly Loss[];
  readonly failsOnWarnings: boolean;
  readonly ignore: readonly string[];
}

/** Only warnings, since they may be intended. They fail the check anyway: no alert follows a target that is gone. */
const STOPPING: readonly FindingCode[] = ['production-destroyed', 'hosts-unmonitored'];

/** A flag may be repeated, or hold a list. It may be empty, as a pipeline's unset variable is. */
function readList(flag: string, given: readonly string[] = [], known: readonly string[], described: string): string[] {
  const names = given.flatMap((list) => list.split(',').map((name) => name.trim())).filter(Boolean);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return distinct(names);
  const [near] = nearNames(unknown, known);
  throw new UsageError(
    `${flag} takes ${described}, not ${JSON.stringify(unknown)}${near ? `. Did you mean ${near}?` : ''}`,
  );
}

export function readGate({ failOn, ignore }: GateFlags, hasPlan: boolean): Gate {
  const choices = [...Object.keys(LOSSES), 'warnings'];
  const chosen = readList('--fail-on', failOn, choices, `any of ${choices.join(', ')}`);
  const losses = chosen.filter((name) => name !== 'warnings') as Loss[];
  if (losses[0] && !hasPlan) throw new UsageError(`--fail-on ${losses[0]} goes with --plan`);
  return {
    losses,
    failsOnWarnings: chosen.includes('warnings'),
    ignore: readList('--ignore', ignore, Object.keys(FINDING_CODES), 'the codes of findings'),
  };
}

export interface Verdict {
  readonly findings: readonly Finding[];
  readonly ignored: readonly Finding[];
  /** The codes of the findings, and the losses of `--fail-on`, that fail the check. */
  readonly failed_on: readonly string[];
}

export function judge(gate: Gate, all: readonly Finding[], preview?: Preview): Verdict {
  const isIgnored = ({ code }: Finding): boolean => gate.ignore.includes(code);
  const findings = all.filter((each) => !isIgnored(each));
  const failing = findings.filter(
    ({ code, severity }) => severity === 'error' || gate.failsOnWarnings || STOPPING.includes(code),
  );
  return {
    findings,
    ignored: all.filter(isIgnored),
    failed_on: [
      ...distinct(failing.map(({ code }) => code)),
      ...gate.losses.filter((name) => preview?.[LOSSES[name]].lost.length),
    ],
  };
}
