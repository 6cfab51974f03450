// The resource types that are machines.
import { CLOUDS } from './platforms/clouds.js';
import { HOSTING } from './platforms/hosting.js';
import type { MachineTypes } from './platforms/machine-type.js';
import { ON_PREMISES } from './platforms/on-premises.js';

export const MACHINE_TYPES: MachineTypes = {
  ...CLOUDS,
  ...HOSTING,
  ...ON_PREMISES,
  // Two providers share this type. Their variables stay out of the tags: they configure Ansible, and may be large.
  ansible_host: {
    name: ['name', 'inventory_hostname'],
    private: ['variables.ansible_host', 'vars.ansible_host'],
    tags: ['groups'],
  },
};
