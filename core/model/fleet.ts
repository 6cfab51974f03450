// The answers of /api/findings, /api/applications and /api/hosts.

/** `ambiguous`: several different applications were left, and the host has what they agree on. */
export type JoinOutcome = 'joined' | 'ambiguous' | 'missing';

/** What a host and an application have in common, in the order in which candidates are narrowed. */
export const JOIN_STEPS = ['module', 'state', 'environment', 'zone'] as const;
export type JoinStep = (typeof JOIN_STEPS)[number];
