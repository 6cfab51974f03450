// What its submitter said about a plan. All of it is their text.
import type { JSX } from 'preact';
import type { RequestOptions } from '../../../../core/client/client.js';
import { STATE_STATUSES, type StateSummary } from '../../../../core/model/history.js';
import type { Plan } from '../../../../core/model/terraboard.js';
import { client } from '../../data/api.js';
import { Badge, type Tone } from '../../parts/badge.js';
import { StateLink } from '../../parts/links.js';
import { webUrl } from '../../text/format.js';

/** By the exit code of `terraform plan -detailed-exitcode`. */
const OUTCOMES: readonly (readonly [string, Tone])[] = [
  ['no changes', 'good'],
  ['failed', 'bad'],
  ['has changes', 'warn'],
];

export function PlanStatus({ plan: { exit_code: code } }: { plan: Plan }): JSX.Element {
  const [text, tone] = OUTCOMES[code] ?? [`exit code ${code}`, 'plain'];
  return <Badge tone={tone}>{text}</Badge>;
}

export function CiLink({ url }: { url: string }): JSX.Element {
  if (!webUrl(url)) return <span>{url}</span>;
  return (
    <a class="outward" href={url} target="_blank" rel="noopener noreferrer">
      {url}
    </a>
  );
}

/** A plan names a lineage, which may be that of several states, or of none. */
export async function statesOfPlans(plans: readonly Plan[], call: RequestOptions): Promise<StateSummary[]> {
  const lineage = [...new Set(plans.map((plan) => plan.lineage_data.lineage))].filter(Boolean);
  return lineage.length > 0 ? (await client.states({ lineage, status: STATE_STATUSES }, call)).states : [];
}

export function PlanStates({ plan, states }: { plan: Plan; states: readonly StateSummary[] }): JSX.Element {
  const own = states.filter(({ lineage }) => lineage === plan.lineage_data.lineage);
  if (own.length === 0) return <span class="muted">lineage {plan.lineage_data.lineage}</span>;
  return (
    <>
      {own.map(({ id }) => (
        <div key={id}>
          <StateLink id={id} />
        </div>
      ))}
    </>
  );
}
