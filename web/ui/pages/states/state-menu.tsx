import type { JSX } from 'preact';
import { useAddress } from '../../data/address.js';
import { client } from '../../data/api.js';
import { Menu } from '../../parts/menu.js';

/** Sets the parameter `state`. */
export function StateMenu(): JSX.Element {
  const address = useAddress();
  return (
    <Menu
      single
      title="State"
      chosen={address.all('state') ?? []}
      onChange={(state) => address.set({ state })}
      load={async (q, call) => {
        const { total, states } = await client.states({ q: q || undefined, limit: 50 }, call);
        return { total, values: states.map(({ id }) => id) };
      }}
    />
  );
}
