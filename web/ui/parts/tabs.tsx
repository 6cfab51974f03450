import type { ComponentChildren, JSX } from 'preact';
import { useAddress } from '../data/address.js';
import { formatCount } from '../text/format.js';
import './tabs.css';

interface Tab {
  text: ComponentChildren;
  href: string;
  current: boolean;
  count?: number;
}

interface Props {
  label: string;
  tabs: readonly Tab[];
  /** As a switch in a toolbar, in place of a line across the page. */
  compact?: boolean;
}

/** Each tab is a link, since each has an address. */
export function Tabs({ label, tabs, compact }: Props): JSX.Element {
  return (
    <nav class={compact ? 'switch' : 'tabs'} aria-label={label}>
      {tabs.map(({ text, href, current, count }, at) => (
        <a key={at} href={href} aria-current={current}>
          {text}
          {count !== undefined && <span class="tab-count">{formatCount(count)}</span>}
        </a>
      ))}
    </nav>
  );
}

interface ParameterProps extends Omit<Props, 'tabs'> {
  name: string;
  /** The tab for when the parameter is not set. */
  usual: string;
  /** The other tabs, by its value. */
  others: Readonly<Record<string, string>>;
}

/** Tabs that set one parameter of the address. */
export function ParameterTabs({ name, usual, others, ...look }: ParameterProps): JSX.Element {
  const address = useAddress();
  const tabs = [['', usual] as const, ...Object.entries(others)].map(([value, text]) => ({
    text,
    href: address.href({ [name]: value }),
    current: value === (address.text(name) ?? ''),
  }));
  return <Tabs {...look} tabs={tabs} />;
}
