// A large state without its resource instances, which stay bytes until it is their turn.
import { randomUUID } from 'node:crypto';
import { checkHeap } from './heap.js';
import { checkJson, type Layout, type Range } from './json-scan.js';
import { isContainer, parseExact } from './json.js';

function at(steps: Record<string, Layout>): Map<string, Layout> {
  return new Map(Object.entries(steps));
}

const each = (inner: Layout): Layout => at({ '*': inner });
const SHOWN_MODULE = at({ resources: each('part') });
SHOWN_MODULE.set('child_modules', each(SHOWN_MODULE));

/** Where format 4, the older formats and `terraform show -json` have their instances. */
const INSTANCES = at({
  resources: each(at({ instances: each('part') })),
  modules: each(at({ resources: each('part') })),
  values: at({ root_module: SHOWN_MODULE }),
});

/** Random, so that no text in a state can pose as an instance. */
const TAG = `${randomUUID()}:`;

/** How much JSON is parsed between two looks at the heap. */
const CHECK_BYTES = 2 ** 20;

/** An object in an outline. Each parse gives a new one. */
export class Unparsed {
  constructor(
    private readonly bytes: Buffer,
    private readonly range: Range,
  ) {}

  parse(): unknown {
    const [start, end] = this.range;
    if (Math.floor(start / CHECK_BYTES) < Math.floor(end / CHECK_BYTES)) checkHeap();
    return parseExact(this.bytes.toString('utf8', start, end));
  }
}

/** Takes UTF-8, all of which is checked at once. */
export function parseOutline(bytes: Buffer): unknown {
  const parts = checkJson(bytes, INSTANCES);
  const around = (position: number): string =>
    bytes.toString('utf8', parts[position - 1]?.[1] ?? 0, parts[position]?.[0] ?? bytes.length);

  function revive(value: unknown): unknown {
    if (isContainer(value)) for (const key in value) value[key] = revive(value[key]);
    if (typeof value !== 'string' || !value.startsWith(TAG)) return value;
    return new Unparsed(bytes, parts[Number(value.slice(TAG.length))] as Range);
  }
  return revive(
    parseExact(parts.map((_, position) => `${around(position)}"${TAG}${position}"`).join('') + around(parts.length)),
  );
}
