import type { JSX } from 'preact';
import { useAddress } from '../../data/address.js';
import { SERVER_URL } from '../../data/api.js';
import { filtersIn, withinOnly } from '../../data/filters.js';
import { useLive } from '../../data/live.js';
import { Card } from '../../parts/card.js';
import { Empty } from '../../parts/empty.js';
import { FleetFilters } from '../../parts/fleet-filters.js';
import { Page } from '../../parts/page.js';
import { Tabs } from '../../parts/tabs.js';
import { onlyText } from '../../text/format.js';
import { AnsibleSetup } from './ansible.js';
import './connect.css';
import { PrometheusSetup } from './prometheus.js';

export function ConnectPage(): JSX.Element {
  const address = useAddress();
  const isAnsible = address.text('to') === 'ansible';
  const { token, only } = useLive().pulse.viewer;
  const filters = withinOnly(filtersIn(address.params), only);
  const connection = { server: SERVER_URL, needsToken: token !== null, address: address.text('address') };
  const Setup = isAnsible ? AnsibleSetup : PrometheusSetup;
  const tabs = [
    { text: 'Prometheus', href: address.href({ to: undefined, address: undefined }), current: !isAnsible },
    { text: 'Ansible and AWX', href: address.href({ to: 'ansible', address: undefined }), current: isAnsible },
  ];
  return (
    <Page
      title="Connect"
      lead="Choose part of the fleet, see what it holds, and copy the configuration that follows it."
    >
      <div class="toolbar">
        <FleetFilters usual={['project', 'service', 'application', 'environment', 'zone']} />
      </div>
      <Tabs label="Consumer" tabs={tabs} />
      {filters ? (
        <div class="connect">
          <Setup {...connection} filters={filters} />
        </div>
      ) : (
        <Card>
          <Empty icon="lock" title="This token cannot see that part of the fleet">
            It sees only {onlyText(only ?? {})}.
          </Empty>
        </Card>
      )}
    </Page>
  );
}
