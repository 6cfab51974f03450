import type { MachineSettings } from './machines.js';
import type { RedactionSettings } from './redact.js';

/** The settings that decide what is kept of a state. */
export interface ReadingRules {
  redaction: RedactionSettings;
  machines: MachineSettings;
}
