// A stand-in for objects.list and objects.get of the Cloud Storage JSON API, on a bucket with versioning.
import { LOCK } from './backend.js';
import { gatewayTo, startStandIn, type Asked, type Gateway, type Reply } from './gateway.js';

const PAGE_SIZE = 3;

interface Generation {
  name: string;
  generation: string;
  content: string;
  timeCreated: string;
  timeDeleted?: string;
}

export async function startGcs() {
  async function area(given?: Gateway) {
    const all: Generation[] = [];
    let clock = Date.UTC(2026, 0);
    const now = () => new Date((clock += 1000)).toISOString();
    const live = (name: string) => all.find((each) => each.name === name && !each.timeDeleted);
    const remove = async (name: string) => Object.assign(live(name) ?? {}, { timeDeleted: now() });

    async function write(name: string, content: string) {
      await remove(name);
      all.push({ name, content, generation: `${clock}000`, timeCreated: now() });
      return name;
    }

    function list(query: URLSearchParams): Reply {
      const matching = all
        .filter(
          ({ name, timeDeleted }) =>
            name.startsWith(query.get('prefix') ?? '') && (query.has('versions') || !timeDeleted),
        )
        .sort((a, b) => Buffer.compare(Buffer.from(a.name), Buffer.from(b.name)));
      const start = Number(query.get('pageToken'));
      const items = matching
        .slice(start, start + PAGE_SIZE)
        .map(({ content, ...object }) => ({ ...object, size: String(content.length) }));
      const nextPageToken = start + PAGE_SIZE < matching.length ? String(start + PAGE_SIZE) : undefined;
      return { body: { kind: 'storage#objects', nextPageToken, items: items.length > 0 ? items : undefined } };
    }

    function answer({ url, headers }: Asked): Reply {
      const error = (code: number) => ({ status: code, body: { error: { code } } });
      if (headers.authorization !== 'Bearer gcs-access-token') return error(401);
      const [found, encoded] = /^\/storage\/v1\/b\/states\/o(?:\/([^/]+))?$/.exec(url.pathname) ?? [];
      if (!found) return error(404);
      if (!encoded) return list(url.searchParams);
      const [name, generation] = [decodeURIComponent(encoded), url.searchParams.get('generation')];
      const object = generation ? all.find((each) => each.name === name && each.generation === generation) : live(name);
      if (!object || url.searchParams.get('alt') !== 'media') return error(404);
      return { body: object.content, headers: { 'x-goog-generation': object.generation } };
    }

    const server = await startStandIn(answer);
    const gateway = await gatewayTo(server.url, given);
    return {
      settings: { type: 'gcs', bucket: 'states', endpoint: gateway.url, 'access-token': 'gcs-access-token' },
      wrongCredentials: { 'access-token': 'wrong-credential' },
      elsewhere: { bucket: 'no-such-bucket' },
      gateway,
      asked: server.asked,
      live,
      stop: gateway.stop,
      put: (name: string, content: string, workspace = 'default') => write(`${name}/${workspace}.tfstate`, content),
      remove,
      async lock(path: string) {
        const name = await write(path.replace(/\.tfstate$/, '.tflock'), JSON.stringify(LOCK));
        return () => remove(name);
      },
    };
  }
  return { area };
}
