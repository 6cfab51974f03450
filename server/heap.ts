import { setFlagsFromString } from 'node:v8';

/**
 * V8 lets a heap grow to four times what is in use before it collects old garbage, and the fleet is most of what is in
 * use. Automations walk the whole fleet for each new inventory, and would soon fill that room. Call this before the
 * fleet is loaded, as V8 sets each limit at the collection before it.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=25');
}
