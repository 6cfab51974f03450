// The fleet as info series, whose `instance` is the one that Prometheus gives `up` for the same query.
import type { Catalog, Member } from '../fleet/catalog.js';
import { distinct } from '../fleet/collections.js';
import type { Host } from '../fleet/hosts.js';
import { concatenating, type Steps } from '../fleet/steps.js';
import { statusAmong, visitingHosts } from './declared.js';
import { jobOf, placeLabels, type Label } from './labels.js';
import type { SdQuery } from './query.js';
import { listHost } from './views.js';

const CHUNK_CHARACTERS = 2 ** 16;

function escaped(value: string): string {
  return value.replace(/[\\"\n]/g, (character) => (character === '\n' ? '\\n' : `\\${character}`));
}

/** Written here since prom-client would build the text of a large fleet in one long step. */
class Family {
  readonly #chunks: Buffer[] = [];
  #text: string;

  constructor(
    readonly name: string,
    help: string,
  ) {
    this.#text = `# HELP ${name} ${help}\n# TYPE ${name} gauge\n`;
  }

  /** Declarations of one host can differ in what no label shows, and a series must not come twice. */
  add(series: readonly Label[][]): this {
    const texts = series.map((labels) =>
      labels
        .filter(([, value]) => value)
        .map(([name, value = '']) => `${name}="${escaped(value)}"`)
        .join(','),
    );
    for (const labels of distinct(texts)) this.#text += `${this.name}{${labels}} 1\n`;
    if (this.#text.length < CHUNK_CHARACTERS) return this;
    this.#chunks.push(Buffer.from(this.#text));
    this.#text = '';
    return this;
  }

  chunks(): Buffer[] {
    return [...this.#chunks, Buffer.from(this.#text)];
  }
}

function ownLabels(instance: string, host: Host, { hostname, fields }: Member, among: readonly Member[]): Label[] {
  return [['instance', instance], ['hostname', hostname], ['status', statusAmong(host, among)], ...placeLabels(fields)];
}

/** `query` is that of the `hosts` view. */
export function* renderingFleetInfo(catalog: Catalog, query: SdQuery): Steps<Buffer> {
  const fleet = new Family('kabang_fleet_info', 'Always there, so that an empty fleet differs from a failed scrape.');
  const hosts = new Family('kabang_host_info', 'A host, as /http-sd/hosts lists it.');
  const targets = new Family('kabang_target_info', 'A declared target, as /http-sd/endpoints lists it.');
  const [bare, endpoints] = [{ ...query, port: undefined }, { ...query, view: 'endpoints' } as const];
  const port = query.port === undefined ? '' : `:${query.port}`;

  yield* visitingHosts(catalog, query.filter, (host) => {
    hosts.add(
      listHost(host, bare).map(({ target, member }) => [
        ...ownLabels(target + port, host, member, host.members),
        ['address', target],
        ['ip', host.ip],
      ]),
    );
    targets.add(
      listHost(host, endpoints).map(({ target, member, key = '' }) => [
        ...ownLabels(target, host, member, [member]),
        ['job', jobOf(member.fields, key)],
      ]),
    );
  });
  // A job without `honor_labels` overwrites this `instance`, by which the rules notice it.
  fleet.add([[['instance', 'fleet']]]);
  return yield* concatenating([fleet, hosts, targets].flatMap((family) => family.chunks()));
}
