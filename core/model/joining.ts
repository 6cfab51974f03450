/** `ambiguous`: several different applications were left, and the host has what they agree on. */
export const JOIN_OUTCOMES = ['joined', 'ambiguous', 'missing'] as const;
export type JoinOutcome = (typeof JOIN_OUTCOMES)[number];

/** What a host and an application have in common, in the order in which candidates are narrowed. */
export const JOIN_STEPS = ['module', 'state', 'environment', 'zone'] as const;
export type JoinStep = (typeof JOIN_STEPS)[number];
