// Terraform's kubernetes backend.
import { backOffMs } from '../../../core/net/retry.js';
import { pause, withTimeout } from '../../../core/net/wait.js';
import { during } from '../failures.js';
import { listParts, partsOf, splitPath } from '../parts.js';
import { SourceError, type ListedState, type Source, type SourceContext, type StateContent } from '../source.js';
import { ClusterApi, WATCH_SECONDS, type Access, type Selection } from './api.js';
import type { KubernetesSettings } from './descriptor.js';
import { contentOf, labelsOf, placeOf, STATE_LABELS, statesAmong } from './objects.js';

/** Between watches, so that a server that ends each at once is not asked in a tight loop. */
const WATCH_BACK_OFF = { firstMs: 500, longestMs: 60_000, jitter: true };
/** Longer than a watch lasts: a connection that died silently is given up. */
const WATCH_TIMEOUT_MS = (WATCH_SECONDS + 30) * 1000;

/** The official client takes a second to load, so a source that needs nothing of it goes without. */
async function signInFor(settings: KubernetesSettings, folder: string): Promise<(anew: boolean) => Promise<Access>> {
  const { address, token } = settings;
  if (!address) return (await import('./kubeconfig.js')).signInWith(settings, folder);
  return async () => ({ server: address, headers: { ...(token && { authorization: `Bearer ${token}` }) } });
}

export async function openKubernetes(settings: KubernetesSettings, context: SourceContext): Promise<Source> {
  const api = new ClusterApi(settings, context, await signInFor(settings, context.folder));
  const namespaces = [...new Set(settings.namespaces)].filter(context.enters);
  const resources: Selection['resource'][] = settings.locks ? ['leases', 'secrets'] : ['secrets'];

  async function statesOf(namespace: string, signal: AbortSignal): Promise<ListedState[]> {
    const list = (resource: Selection['resource'], part: 'whole' | 'metadata'): ReturnType<typeof api.list> =>
      during({ operation: `list the ${resource} of the namespace ${namespace}`, permission: rightsTo(resource) }, () =>
        api.list({ resource, namespace, labels: STATE_LABELS }, part, signal),
      );
    const leases = settings.locks ? await list('leases', 'whole') : [];
    const states = statesAmong(namespace, await list('secrets', 'metadata'), leases);
    if (states.length === 0 && (await api.isMissing(namespace, signal)))
      throw new SourceError(`cannot list the namespace ${namespace}: it does not exist`);
    return states.filter(({ path }) => context.accepts(path));
  }

  function read(path: string, signal: AbortSignal): Promise<StateContent | undefined> {
    const [namespace, name] = splitPath(path);
    const secrets = { resource: 'secrets', namespace } as const;
    return during({ operation: `read the Secret ${path}`, permission: rightsTo('secrets') }, async () => {
      const [first] = await api.list({ ...secrets, labels: STATE_LABELS, name }, 'metadata', signal);
      if (!first) return undefined;
      const parts = await api.list({ ...secrets, labels: labelsOf(first) }, 'whole', signal);
      return { bytes: await contentOf(name, parts, context.maxBytes, signal) };
    });
  }

  async function follow(selection: Selection, changed: (paths: string[]) => void, stop: AbortSignal): Promise<void> {
    let version: string | undefined;
    let failures = 0;
    async function watchOnce(signal: AbortSignal): Promise<void> {
      version ??= await api.currentVersion(selection, signal);
      for await (const event of api.watch(selection, version, signal)) {
        version = event.object.metadata.resourceVersion;
        if (event.type === 'BOOKMARK') continue;
        const path = `${selection.namespace}/${placeOf(event.object, selection.resource).name}`;
        if (context.accepts(path) && !stop.aborted) changed([path]);
      }
      failures = 0;
    }
    while (!stop.aborted) {
      // The next listing reports a failure, and finds what was missed.
      await withTimeout(watchOnce, WATCH_TIMEOUT_MS, stop).catch(() => (version = undefined));
      await pause(backOffMs(WATCH_BACK_OFF, ++failures), stop);
    }
  }

  return {
    showsLocks: true,
    holdsOnlyStates: true,
    list: (signal, paths) =>
      listParts(paths ? partsOf(paths) : namespaces, settings.concurrency, signal, (each) => statesOf(each, signal)),
    read,
    watch(changed, stop) {
      for (const namespace of namespaces)
        for (const resource of resources) void follow({ resource, namespace, labels: STATE_LABELS }, changed, stop);
    },
    close: () => api.close(),
  };
}

function rightsTo(resource: Selection['resource']): string {
  return `the verbs list and watch on ${resource}${resource === 'leases' ? ' (coordination.k8s.io)' : ''}`;
}
