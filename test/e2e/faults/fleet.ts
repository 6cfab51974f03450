// What the fault run declares, and what no answer may ever say about it.
import { application, host, stateText, type Instance } from '../../support/states.js';

export interface Answer {
  hosts: string[];
  /** The address of each host that a play would reach. */
  enabled: Record<string, string>;
}

const ROUTES: Record<string, (body: any) => Answer> = {
  '/http-sd': (groups) => ({
    hosts: groups.flatMap((group: any) => (group.labels.__meta_app === '9090' ? group.targets : [])),
    enabled: {},
  }),
  '/inventory': ({ account_nginx, _meta }) => ({
    hosts: account_nginx?.hosts ?? [],
    enabled: Object.fromEntries(
      Object.entries<any>(_meta.hostvars)
        .filter(([, variables]) => variables.kabang_enabled)
        .map(([name, variables]) => [name, variables.ansible_host]),
    ),
  }),
};

export const ROUTE_NAMES = Object.keys(ROUTES);

/** Undefined for any outcome but a 200. */
export async function answerAt(url: string, route: string): Promise<Answer | undefined> {
  const text = await fetch(url + route)
    .then((response) => (response.status === 200 ? response.text() : void response.body?.cancel()))
    .catch(() => undefined);
  return text === undefined ? undefined : ROUTES[route](JSON.parse(text));
}

/**
 * Each source has two hosts that stay, and one that every apply replaces by a host of another name at the same
 * address. `twin` is one machine in production, with no address, and another in development.
 */
export class Fleet {
  serial = 0;
  /** The hosts that every answer must have. */
  readonly required: Set<string>;
  /** By source, the hosts of its last apply. */
  readonly declared = new Map<string, string[]>();
  /** A host that the `http` source declares for a while. */
  guest: string | undefined;
  /** Hosts that the `local` source has gained in this round. They stay long enough to be configured. */
  newcomers: string[] = [];
  /** Every address that each host was ever given. */
  readonly addresses = new Map<string, string>();

  constructor(private readonly sources: string[]) {
    this.required = new Set(sources.flatMap((source) => [`${source}-1`, `${source}-2`]));
  }

  /** The versions of one apply. The half-done one lacks the hosts that stay, and every other time has the new one. */
  next(source: string) {
    const serial = ++this.serial;
    const names = [`${source}-1`, `${source}-2`, `${source}-new${serial}`];
    if (source === 'http' && this.guest) names.push(this.guest);
    if (source === 'local') names.push(...this.newcomers);
    const own = { application: source };
    const hosts = names.map((name, at) => {
      this.addresses.set(name, `10.0.${this.sources.indexOf(source)}.${at + 1}`);
      return host(name, { ...own, ip: this.addresses.get(name) });
    });
    const twin = { local: { environment: 'prod' }, pg: { environment: 'dev', ip: '10.9.9.9' } }[source];
    const twins = twin ? [host('twin', { application: 'twin', ...twin })] : [];
    const all = [application({ ...own, accounts: ['nginx'] }), ...hosts, ...twins];
    const text = (resources: Instance[]) => stateText(resources, { serial, lineage: source });
    return {
      halfDone: text(serial % 2 === 0 ? [] : [hosts[2]]),
      done: text(all),
      applied: () => void this.declared.set(source, names),
    };
  }

  /** The others were there at the first listing, and never change. */
  wasDue(name: string) {
    return /^(?:guest|added)/.test(name) || Number(/-new(\d+)$/.exec(name)?.[1]) > this.sources.length;
  }

  /** What an apply leaves that has destroyed every host of the local source, and then failed on a machine. */
  failed(note: string) {
    const machine = { type: 'terraform_data', name: 'vm', attributes: { id: this.serial }, tainted: true };
    return stateText([machine, { type: 'terraform_data', name: 'other', attributes: { note } }], { lineage: 'local' });
  }

  /** `required` is what was required when the request began. */
  faultsIn({ hosts, enabled }: Answer, required: string[]): string[] {
    const lost = required.filter((name) => this.required.has(name) && !hosts.includes(name));
    const born = (name: string) => Number(/\d+$/.exec(name)?.[0]);
    const hasSuccessor = (name: string) =>
      hosts.some((other) => this.addresses.get(other) === this.addresses.get(name) && born(other) > born(name));
    const misled = Object.entries(enabled).filter(
      ([name, address]) => address !== this.addresses.get(name) || hasSuccessor(name),
    );
    return [...lost.map((name) => `${name} is lost`), ...misled.map(([name, address]) => `${name} is at ${address}`)];
  }
}
