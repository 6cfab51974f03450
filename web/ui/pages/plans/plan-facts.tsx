// What every page says of a plan. All but its verdict and its counts is its submitter's text.
import type { JSX } from 'preact';
import {
  PLANNED_ACTIONS,
  type ListedPlan,
  type PlannedAction,
  type PlanSummary,
} from '../../../../core/model/plans.js';
import { Badge, type Tone } from '../../parts/badge.js';
import { MARKS, Tallies, type Mark } from '../../parts/changes.js';
import { StateLink } from '../../parts/links.js';
import { webUrl } from '../../text/format.js';

export const PLAN_MARKS: Record<PlannedAction, Mark> = {
  create: { ...MARKS.added, word: 'to add' },
  update: { ...MARKS.changed, word: 'to change' },
  replace: { sign: '±', tone: 'bad', word: 'to replace' },
  delete: { ...MARKS.removed, word: 'to destroy' },
  forget: { sign: '·', tone: 'plain', word: 'to forget' },
  read: { sign: '≤', tone: 'plain', word: 'to read' },
  import: { sign: '←', tone: 'accent', word: 'to import' },
  move: { sign: '→', tone: 'accent', word: 'to move' },
};

const VERDICTS: Record<PlanSummary['verdict'], [text: string, tone: Tone]> = {
  unchanged: ['no changes', 'good'],
  changes: ['has changes', 'warn'],
  failed: ['failed', 'bad'],
  unknown: ['not a plan', 'plain'],
};

export function PlanStatus({ plan: { verdict, partial } }: { plan: PlanSummary }): JSX.Element {
  const [text, tone] = VERDICTS[verdict];
  if (!partial) return <Badge tone={tone}>{text}</Badge>;
  return <Badge tone={tone === 'good' ? 'plain' : tone}>partial, {text}</Badge>;
}

export function PlanTallies({ plan }: { plan: PlanSummary }): JSX.Element {
  const tallies = PLANNED_ACTIONS.map((action) => [PLAN_MARKS[action], plan.counts[action]] as const);
  return <Tallies words of={tallies} none={plan.outputs > 0 ? 'outputs only' : ''} />;
}

export function CiLink({ url }: { url: string }): JSX.Element {
  if (!webUrl(url)) return <span>{url}</span>;
  return (
    <a class="outward" href={url} target="_blank" rel="noopener noreferrer">
      {url}
    </a>
  );
}

/** A lineage may be that of several states, or of none. */
export function PlanStates({ plan: { states, state, lineage } }: { plan: ListedPlan }): JSX.Element {
  if (states.length === 0) {
    return (
      <span class="muted">{state ? `${state}, not found yet` : lineage ? `lineage ${lineage}` : 'none named'}</span>
    );
  }
  return (
    <>
      {states.map((id) => (
        <div key={id}>
          <StateLink id={id} />
        </div>
      ))}
    </>
  );
}
