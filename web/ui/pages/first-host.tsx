// In place of an empty list: why it is empty, and if nothing is declared, how to begin.
import type { JSX } from 'preact';
import type { Only } from '../../../core/model/access.js';
import type { FindingCode } from '../../../core/model/findings.js';
import type { FleetSummary, SourceHealth } from '../../../core/model/pages.js';
import { pageUrl } from '../data/address.js';
import { get } from '../data/api.js';
import { useAsOf } from '../data/as-of.js';
import { useLive } from '../data/live.js';
import { useData } from '../data/use-data.js';
import { Empty } from '../parts/empty.js';
import { Loaded } from '../parts/loaded.js';
import { Snippet } from '../parts/snippet.js';
import { counted, onlyText } from '../text/format.js';
import './first-host.css';

/** With these, something may well be declared. */
const HIDING: readonly FindingCode[] = ['source-unreachable', 'state-unreadable', 'invalid-field'];

function hclText(text: string): string {
  return JSON.stringify(text).replace(/([$%])\{/g, '$1$1{');
}

/** What the viewer will be able to see. */
function declarations(only: Only | null, withApplication: boolean): string {
  const [project = 'shop', environment] = [only?.project?.[0], only?.environment?.[0]];
  const names = [
    `project     = ${hclText(project)}`,
    'service     = "web"',
    'application = "api"',
    ...(environment === undefined ? [] : [`environment = ${hclText(environment)}`]),
  ];
  const block = (kind: string, ...own: string[]): string =>
    [`resource "kabang-resource_${kind}" "api" {`, ...[...names, ...own].map((line) => `  ${line}`), '}\n'].join('\n');
  const host = block('host', 'hostname    = "api-01"', 'ip          = "10.0.0.11"');
  return withApplication ? `${block('application', 'metrics     = { app = 9090 }')}\n${host}` : host;
}

function Places({ sources }: { sources: readonly SourceHealth[] }): JSX.Element {
  return (
    <ul class="first-host-places">
      {sources.map(({ name, place, states }) => (
        <li key={name}>
          <code>{place ?? name}</code> <span class="muted small">{counted(states, 'state')}</span>
        </li>
      ))}
    </ul>
  );
}

function Steps({ applications }: Pick<FleetSummary, 'applications'>): JSX.Element {
  const { viewer, sources } = useLive().pulse;
  const where = viewer.only ? ` in ${onlyText(viewer.only)}, which is all that this token sees` : '';
  const found =
    applications > 0
      ? `${counted(applications, 'application')}, but no host, ${applications === 1 ? 'is' : 'are'} declared${where}.`
      : `Nothing is declared${where || ' yet'}.`;
  return (
    <div class="first-host">
      <Empty icon="host" tone="accent" title="Declare your first host">
        {found} This page follows by itself after the apply.
      </Empty>
      <ol class="stack">
        <li>
          <p>Install the provider where Terraform runs.</p>
          <Snippet name="shell" text="kabang provider install" />
        </li>
        <li>
          <p>
            Declare {applications > 0 ? "a host with its application's three names" : 'an application and a host'}, in a
            configuration whose state {sources.length > 0 ? 'is kept here:' : 'this server reads.'}
          </p>
          {sources.length > 0 && <Places sources={sources} />}
          <Snippet name="main.tf" text={declarations(viewer.only, applications === 0)} />
        </li>
        <li>
          <p>Apply it.</p>
          <Snippet name="terraform" text="terraform init && terraform apply" />
        </li>
      </ol>
    </div>
  );
}

interface Props {
  noun: 'host' | 'application';
}

export function WhyEmpty({ noun, summary }: Props & { summary: FleetSummary }): JSX.Element {
  const { unread, findings, hosts, applications } = summary;
  const isPast = useAsOf() !== undefined;
  const toFindings = findings.length > 0 && (
    <a class="control" href={pageUrl('/findings')}>
      See the findings
    </a>
  );
  if (unread || findings.some(({ code }) => HIDING.includes(code))) {
    return (
      <Empty icon="warning" tone="warn" title={`No ${noun} can be shown`} action={toFindings}>
        Some may be declared, but a state or a declaration could not be read.
      </Empty>
    );
  }
  if (hosts > 0) {
    return (
      <Empty icon="application" title="No application is declared" action={toFindings}>
        The fleet has {counted(hosts, 'host')}, and no port to scrape on them.
      </Empty>
    );
  }
  return isPast ? (
    <Empty icon={noun} title={`No ${noun} was declared at that time`} />
  ) : (
    <Steps applications={applications} />
  );
}

export function EmptyFleet({ noun }: Props): JSX.Element {
  const at = useAsOf();
  const data = useData((call) => get('/api/ui/summary', { at }, call));
  return <Loaded data={data}>{(summary) => <WhyEmpty noun={noun} summary={summary} />}</Loaded>;
}
