// The resource types that are machines.
import { CLOUDS } from './platforms/clouds.js';
import { HOSTING } from './platforms/hosting.js';
import type { MachineTypes } from './platforms/machine-type.js';
import { ON_PREMISES } from './platforms/on-premises.js';

export const MACHINE_TYPES: MachineTypes = {
  ...CLOUDS,
  ...HOSTING,
  ...ON_PREMISES,
};
