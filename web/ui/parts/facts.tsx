import type { ComponentChildren, JSX } from 'preact';
import './facts.css';

/** A fact without a value is left out. */
export type Fact = readonly [name: string, value: ComponentChildren];

/** Names beside their values, or with `across` above them, in one strip. */
export function Facts({ facts, across }: { facts: readonly Fact[]; across?: boolean }): JSX.Element {
  return (
    <dl class={across ? 'facts across' : 'facts down'}>
      {facts
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
