// The past time at which the fleet is shown. It is `at` in the address, as it is in the API.
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';

export const AsOfContext = createContext<string | undefined>(undefined);

/** Undefined for the present, and on a page that has no past. */
export function useAsOf(): string | undefined {
  return useContext(AsOfContext);
}
