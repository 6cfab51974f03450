import type { Status } from '../../core/model/status.js';
import type { App } from '../../core/server/app.js';
import type { Service } from '../service.js';
import { incompleteStates } from '../sync/discovery.js';
import { sourceStatuses } from '../sync/status.js';
import { statusSchema } from './schemas.js';

function statusOf({ published, location, replica }: Service): Status {
  return {
    ready: published.ready,
    revision: published.revision,
    incomplete: incompleteStates(published),
    store: { type: location.type, syncing: replica.syncing, error: published.storeError },
    sources: sourceStatuses(published),
  };
}

export function statusRoutes(app: App, service: Service): void {
  const summary = "Readiness, each source's last success and error, and the outcome for each state";
  const schema = { tags: ['Operations'], summary, response: { 200: statusSchema } };
  app.get('/api/status', { config: { scope: 'read' }, schema }, () => statusOf(service));
}
