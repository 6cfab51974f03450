// npm run bench [-- NAME...] prints the table of docs/performance.md.
import { cpus, loadavg } from 'node:os';
import { cleanUp } from '../test/support/cleanup.js';
import { automation } from './automation.js';
import { coverage } from './coverage.js';
import { history } from './history.js';
import { inventory } from './inventory.js';
import { journal } from './journal.js';
import { large } from './large-state.js';
import { million } from './million.js';
import { apply, handshake } from './provider.js';
import { printHeading } from './report.js';
import { requests, shapes } from './requests.js';
import { scale } from './scale.js';
import { stall } from './stall.js';

const BENCHMARKS = new Map(
  Object.entries({
    scale,
    large,
    stall,
    requests,
    shapes,
    history,
    journal,
    inventory,
    handshake,
    apply,
    automation,
    coverage,
    million,
  }),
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
  // A million hosts take 5 GB of disk and of memory.
  if (asked.length === 0 ? name !== 'million' : asked.includes(name)) await benchmark().finally(cleanUp);
}
