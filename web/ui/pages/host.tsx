// What `kabang explain` says of one host.
import type { JSX } from 'preact';
import type { HostDetail, HostTarget } from '../../../core/model/fleet-answers.js';
import { OWN_LABEL_PREFIX } from '../../../core/model/formats.js';
import { pageUrl, useAddress } from '../data/address.js';
import { client } from '../data/api.js';
import { useAsOf } from '../data/as-of.js';
import { hasStatus } from '../data/live.js';
import { useData } from '../data/use-data.js';
import { Badge, Chips, pairsOf } from '../parts/badge.js';
import { Card } from '../parts/card.js';
import { Empty } from '../parts/empty.js';
import { Facts } from '../parts/facts.js';
import { FindingsCard } from '../parts/finding-list.js';
import { applicationUrl, joinedUrl, Place } from '../parts/links.js';
import { Loaded } from '../parts/loaded.js';
import { Page } from '../parts/page.js';
import { Table, type Column } from '../parts/table.js';
import { HistoryCard } from './activity/history-card.js';
import { StandingsCard } from './automations/standings.js';
import { verdictOn } from './automations/status.js';
import { HostHealthCard } from './health/cards.js';
import { useHostHealth } from './health/health.js';
import { Caution, conditionOf, Held, traitsOf } from './host-status.js';
import './host.css';

type Membership = HostDetail['applications'][number];

/** Kabang's own labels repeat the declaration. */
function plainLabels({ labels }: HostTarget): string[] {
  return pairsOf(labels).filter((pair) => !pair.startsWith(OWN_LABEL_PREFIX));
}

const TARGET_COLUMNS: Column<HostTarget>[] = [
  { title: 'Target', fit: 'tight', cell: ({ target }) => <code>{target}</code> },
  { title: 'Labels', cell: (target) => plainLabels(target).length > 0 && <Chips items={plainLabels(target)} /> },
];

function Candidates({ member: { id, reason, considered } }: { member: Membership }): JSX.Element {
  return (
    <>
      <p>{reason}</p>
      <ul class="candidates">
        {considered.map((each, at) => (
          <li key={at}>
            <Badge tone={each.chosen ? 'good' : 'plain'}>{each.chosen ? 'chosen' : 'not chosen'}</Badge>
            <div>
              <a href={applicationUrl({ id, ...each, fields: each })}>
                <code>{each.address}</code> <span class="muted">in</span> {each.state}
              </a>{' '}
              {each.held && <Held />}
              <div class="muted">Because {each.reason}.</div>
            </div>
          </li>
        ))}
      </ul>
    </>
  );
}

function Declaration({ member, hostname }: { member: Membership; hostname: string }): JSX.Element {
  const { id, state, address, held, adopted, ip, status, environment, zone, declared, fields } = member;
  const badges = (
    <span class="row">
      {adopted && <Badge title="Made from a virtual machine that no host declares">adopted</Badge>}
      {held && <Held />}
      <Badge tone={member.join === 'joined' ? 'good' : 'bad'}>{member.join}</Badge>
    </span>
  );
  return (
    <Card title={<a href={joinedUrl(hostname, member)}>{id}</a>} action={badges}>
      <Facts
        facts={[
          ['Declared by', <Place state={state} address={address} />],
          [
            'IP address',
            ip ? <code>{ip}</code> : declared.ip ? `${declared.ip} has been taken by another host` : 'none yet',
          ],
          ['Status', status],
          ['Environment', environment],
          ['Zone', zone],
          ['Instance', declared.instance_id && <code>{declared.instance_id}</code>],
          ['Labels', fields.labels && <Chips items={pairsOf(fields.labels)} />],
          ['Join', <Candidates member={member} />],
        ]}
      />
    </Card>
  );
}

function Explanation({ host }: { host: HostDetail }): JSX.Element {
  const { hostname, applications, targets, groups, findings } = host;
  return (
    <>
      <Caution host={host} />
      <StandingsCard host={hostname} standings={host.automations} />
      <HostHealthCard health={useHostHealth(hostname)} />
      <FindingsCard findings={findings} />
      {applications.map((member, at) => (
        <Declaration key={at} member={member} hostname={hostname} />
      ))}
      <Card title="Prometheus targets" note="by the route that lists them">
        {targets.length === 0 ? (
          <Empty icon="target" title="No route lists this host" />
        ) : (
          <Table
            columns={TARGET_COLUMNS}
            rows={targets}
            keyOf={(target) => JSON.stringify(target)}
            sections={{ name: ({ route }) => route, heading: ({ route }) => route }}
          />
        )}
      </Card>
      <Card title="Ansible groups" padded>
        <Chips items={groups} />
      </Card>
    </>
  );
}

export function HostPage(): JSX.Element {
  const name = useAddress().text('name') ?? '';
  const at = useAsOf();
  const data = useData((call) => client.host(name, { ...call, at }), name);
  const host = data.value;
  const badges = host && [conditionOf(host), verdictOn(host.automations ?? [])].filter((each) => each !== undefined);
  return (
    <Page
      title={host?.hostname ?? name}
      trail={[['Hosts', pageUrl('/hosts')]]}
      badges={badges?.map(([text, tone]) => (
        <Badge key={text} tone={tone}>
          {text}
        </Badge>
      ))}
      lead={host && traitsOf(host, ['ip', 'environment', 'zone']).join('\n')}
    >
      <Loaded data={data}>{(detail) => <Explanation host={detail} />}</Loaded>
      {(host || hasStatus(data.error, 404, 409)) && <HistoryCard of={{ host: host?.hostname ?? name }} />}
    </Page>
  );
}
