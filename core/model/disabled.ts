/** Why nothing may run on a host, the gravest reason first. */
export const DISABLED_REASONS = ['contested', 'address-taken', 'address-shared', 'maintenance'] as const;
export type DisabledReason = (typeof DISABLED_REASONS)[number];

export const DISABLED_TEXTS: Readonly<Record<DisabledReason, string>> = {
  contested: 'its name stands for several machines',
  'address-taken': 'it has left its state, and another host has taken its IP address',
  'address-shared': 'it has left its state or that cannot be read, and another machine may have its IP address',
  maintenance: 'its machine is in maintenance',
};
