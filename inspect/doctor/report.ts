import { printableLines } from '../../core/server/log.js';

export const LAYERS = ['configuration', 'sources', 'store', 'api', 'http-sd', 'inventory', 'automation'] as const;
export type Layer = (typeof LAYERS)[number];

export type Outcome =
  { status: 'ok' | 'skipped'; message: string } | { status: 'warning' | 'failed'; message: string; fix: string };

/** `name` tells the checks of one layer apart, as in `prod: list`. */
export type Result = Outcome & { name?: string };
export type Check = Result & { layer: Layer };

export interface Report {
  /** Warnings and skipped checks do not count against it. */
  ok: boolean;
  first_failure: Check | null;
  checks: Check[];
}

export function ok(message: string): Outcome {
  return { status: 'ok', message };
}

export function skipped(message: string): Outcome {
  return { status: 'skipped', message };
}

export function warning(message: string, fix: string): Outcome {
  return { status: 'warning', message, fix };
}

export function failed(message: string, fix: string): Outcome {
  return { status: 'failed', message, fix };
}

function titleOf({ layer, name }: Check): string {
  return name === undefined ? layer : `${layer}, ${name}`;
}

export function formatReport({ checks, first_failure: failure }: Report): string {
  const lines = checks.flatMap((check) => {
    const status = check.status === 'failed' ? 'FAILED' : check.status;
    const line = `${status.padEnd(8)} ${printableLines(`${titleOf(check)}: ${check.message}`)}`;
    return 'fix' in check ? [line, `${' '.repeat(8)} Fix: ${printableLines(check.fix)}`] : [line];
  });
  const untried = checks.some(({ status }) => status === 'skipped') ? ', but some checks were skipped' : '';
  const verdict = failure
    ? `The first failure is at ${printableLines(titleOf(failure))}.`
    : `Nothing failed${untried}.`;
  return `${lines.join('\n')}\n\n${verdict}`;
}
