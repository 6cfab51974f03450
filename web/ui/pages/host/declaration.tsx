// One declaration of a host, and why it joins the application that it does.
import type { JSX } from 'preact';
import type { HostDetail } from '../../../../core/model/fleet-answers.js';
import { Badge, Chips, pairsOf } from '../../parts/badge.js';
import { Card } from '../../parts/card.js';
import { Facts } from '../../parts/facts.js';
import { applicationUrl, GroupLinks, joinedUrl, Place } from '../../parts/links.js';
import { Held } from '../host-status.js';
import './declaration.css';

type Membership = HostDetail['applications'][number];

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

export function Declaration({ member, hostname }: { member: Membership; hostname: string }): JSX.Element {
  const { id, state, address, held, adopted, ip, status, environment, zone, declared, fields } = member;
  const badges = (
    <span class="row">
      {adopted && (
        <Badge title="Made from an ansible_host, or from a virtual machine that no host declares">adopted</Badge>
      )}
      {held && <Held />}
      <Badge tone={member.join === 'joined' ? 'good' : 'bad'}>{member.join}</Badge>
    </span>
  );
  return (
    <Card title={<a href={joinedUrl(hostname, member)}>{id}</a>} note={environment} action={badges}>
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
          ['Own groups', declared.groups && <GroupLinks names={declared.groups} />],
          ['Join', <Candidates member={member} />],
        ]}
      />
    </Card>
  );
}
