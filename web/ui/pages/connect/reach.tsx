import type { JSX } from 'preact';
import { useAddress } from '../../data/address.js';
import { Tabs } from '../../parts/tabs.js';

const TITLES = { hostname: 'By hostname', ip: 'By IP address' };

/** What a host is reached by. `usual` is the consumer's default, which needs no setting. */
export function Reach({ usual }: { usual: keyof typeof TITLES }): JSX.Element {
  const address = useAddress();
  const tabs = Object.entries(TITLES).map(([value, text]) => ({
    text,
    href: address.href({ address: value === usual ? undefined : value }),
    current: value === (address.text('address') ?? usual),
  }));
  return <Tabs compact label="Reach hosts" tabs={tabs} />;
}
