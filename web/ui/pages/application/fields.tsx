import type { JSX } from 'preact';
import type { ApplicationFields } from '../../../../core/model/declaration.js';
import type { ApplicationSummary } from '../../../../core/model/fleet-answers.js';
import { defaultJob } from '../../../../core/model/formats.js';
import { Chips, pairsOf } from '../../parts/badge.js';
import { Card } from '../../parts/card.js';
import { Empty } from '../../parts/empty.js';
import { Facts, type Fact } from '../../parts/facts.js';
import { GroupLinks, Place } from '../../parts/links.js';
import { VarList } from '../../parts/value.js';

const LISTS = [
  ['Accounts', 'accounts'],
  ['Ports', 'ports'],
  ['Domains', 'domains'],
  ['Virtual servers', 'vservers'],
  ['Outbounds', 'outbounds'],
  ['Keys', 'keys'],
] as const;

function Exporters({ metrics, scrape = {} }: ApplicationFields): JSX.Element {
  if (!metrics) {
    return (
      <Empty icon="target" title="Nothing to scrape">
        Give the application <code>metrics</code>, and each of its hosts gets a target for each port.
      </Empty>
    );
  }
  return (
    <ul class="lines">
      {Object.entries(metrics).map(([key, port]) => {
        const { job = defaultJob(key), scheme, path } = (Object.hasOwn(scrape, key) && scrape[key]) || {};
        return (
          <li key={key}>
            <div class="grow">
              <span class="strong">{job}</span>
              {key !== job && <div class="mono muted">{key}</div>}
            </div>
            <code>
              {scheme && `${scheme} `}:{port}
              <span class="muted">{path}</span>
            </code>
          </li>
        );
      })}
    </ul>
  );
}

export function Fields({ declaration: { fields, state, address } }: { declaration: ApplicationSummary }): JSX.Element {
  const facts: Fact[] = [
    ['Declared by', <Place state={state} address={address} />],
    ['Environment', fields.environment],
    ['Zone', fields.zone],
    ['Deployment', fields.deployment],
    ...LISTS.map(([title, name]): Fact => [title, fields[name] && <Chips items={fields[name]} />]),
    ['Labels', fields.labels && <Chips items={pairsOf(fields.labels)} />],
    ['Groups', fields.groups && <GroupLinks names={fields.groups} />],
    ['Variables', fields.vars && <VarList vars={fields.vars} />],
  ];
  return (
    <div class="columns">
      <Card title="Fields">
        <Facts facts={facts} />
      </Card>
      <Card title="Exporters">
        <Exporters {...fields} />
      </Card>
    </div>
  );
}
