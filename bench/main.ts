// npm run bench [-- NAME...] prints the table of docs/performance.md.
import { cpus, loadavg } from 'node:os';
import { cleanUp } from '../test/support/cleanup.js';
import { automation } from './automation.js';
import { coverage } from './coverage.js';
import { history } from './history.js';
import { inventory } from './inventory.js';
import { journal } from './journal.js';
import { large } from './large-state.js';
import { apply, handshake } from './provider.js';
import { printHeading } from './report.js';
import { scale } from './scale.js';
import { stall } from './stall.js';

const BENCHMARKS = new Map(
  Object.entries({ scale, large, stall, history, journal, inventory, handshake, apply, automation, coverage }),
);

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !BENCHMARKS.has(name));
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". There are: ${[...BENCHMARKS.keys()].join(', ')}.`);
  process.exit(2);
}

console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)} at the start\n`,
);
printHeading();
for (const [name, benchmark] of BENCHMARKS) {
  if (asked.length === 0 || asked.includes(name)) await benchmark().finally(cleanUp);
}
