import type { JSX } from 'preact';
import { useAddress } from '../../data/address.js';
import { SERVER_URL } from '../../data/api.js';
import { filtersIn } from '../../data/filters.js';
import { useLive } from '../../data/live.js';
import { FleetFilters } from '../../parts/fleet-filters.js';
import { Page } from '../../parts/page.js';
import { Tabs } from '../../parts/tabs.js';
import { AnsibleSetup } from './ansible.js';
import './connect.css';
import { PrometheusSetup } from './prometheus.js';
import type { Connection } from './snippets.js';

export function ConnectPage(): JSX.Element {
  const address = useAddress();
  const isAnsible = address.text('to') === 'ansible';
  const connection: Connection = {
    server: SERVER_URL,
    needsToken: useLive().pulse.viewer.token !== null,
    filters: filtersIn(address.params),
    address: address.text('address'),
  };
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
      <div class="connect">{isAnsible ? <AnsibleSetup {...connection} /> : <PrometheusSetup {...connection} />}</div>
    </Page>
  );
}
