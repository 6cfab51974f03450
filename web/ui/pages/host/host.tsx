// One host: the four answers, what is behind each, and then what `kabang explain` says.
import type { JSX } from 'preact';
import type { HostDetail } from '../../../../core/model/fleet-answers.js';
import { pageUrl, useAddress } from '../../data/address.js';
import { client } from '../../data/api.js';
import { useAsOf } from '../../data/as-of.js';
import { hasStatus } from '../../data/live.js';
import { useData } from '../../data/use-data.js';
import { FindingsCard } from '../../parts/finding-list.js';
import { Loaded } from '../../parts/loaded.js';
import { Page } from '../../parts/page.js';
import { HistoryCard } from '../activity/history-card.js';
import { StandingsCard } from '../automations/standings.js';
import { HostHealthCard } from '../health/cards.js';
import { useHealth } from '../health/health.js';
import { traitsOf } from '../host-status.js';
import { Absent } from './absent.js';
import { Answers } from './answers.js';
import { Consumers } from './consumers.js';
import { Declaration } from './declaration.js';

function Explanation({ host }: { host: HostDetail }): JSX.Element {
  const { hostname, applications, findings, automations } = host;
  const health = useHealth('/api/ui/health', { host: hostname });
  return (
    <>
      <Answers host={host} health={health} />
      <FindingsCard findings={findings} />
      <StandingsCard host={hostname} standings={automations} />
      <HostHealthCard health={health} />
      <HistoryCard of={{ host: hostname }} />
      {applications.map((member, at) => (
        <Declaration key={at} member={member} hostname={hostname} />
      ))}
      <Consumers host={host} />
    </>
  );
}

export function HostPage(): JSX.Element {
  const name = useAddress().text('name')?.trim() ?? '';
  const at = useAsOf();
  const data = useData((call) => client.host(name, { ...call, at }), name);
  const refusal = hasStatus(data.error, 404, 409) && data.error;
  const host = refusal ? undefined : data.value;
  return (
    <Page
      title={host?.hostname ?? name}
      trail={[['Hosts', pageUrl('/hosts')]]}
      lead={host && traitsOf(host, ['ip', 'environment', 'zone']).join('\n')}
    >
      {refusal ? (
        <>
          <Absent name={name} refusal={refusal} />
          <HistoryCard of={{ host: name }} />
        </>
      ) : (
        <Loaded data={data}>{(detail) => <Explanation host={detail} />}</Loaded>
      )}
    </Page>
  );
}
