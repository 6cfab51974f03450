import { Answers } from '../automation/answers.js';
import { automationFindings } from '../automation/findings.js';
import { automationMetrics } from '../automation/metrics.js';
import { automationRoutes } from '../automation/routes.js';
import { steeringRoutes } from '../automation/steering.js';
import type { Only } from '../core/model/access.js';
import type { HostAutomation } from '../core/model/automation.js';
import type { MoreFindings } from '../core/model/findings.js';
import type { AutomationStore } from '../core/model/automation-store.js';
import type { App } from '../core/server/app.js';
import { fromStore } from '../terraboard-api/routes/store-errors.js';
import type { Service } from '../terraboard-api/service.js';
import { proxyFor } from '../terraboard-api/threads.js';
import { doubtAbout } from './automation.js';
import type { ServeConfig } from './config/serve.js';

/** What other routes ask about automations. They must go on answering while the store is away. */
export interface AutomationViews {
  readonly answers: Answers;
  readonly findings: MoreFindings;
  readonly ofHost: (hostname: string, only: Only | undefined) => Promise<HostAutomation[] | undefined>;
}

export function serveAutomation(
  app: App,
  { automations }: ServeConfig,
  { store, fleet, published }: Service,
): AutomationViews {
  const call = (method: string, args: unknown[]): Promise<unknown> =>
    fromStore(Reflect.apply(store[method as keyof AutomationStore], store, args) as Promise<unknown>);
  const answers = new Answers({
    automations,
    store: proxyFor<AutomationStore>(call),
    catalog: fleet.current,
    doubtAbout: (id) => doubtAbout(published, id),
  });
  automationRoutes(app, answers);
  steeringRoutes(app, answers);
  automationMetrics(app.metrics, answers);
  return {
    answers,
    findings: async (only) => (await answers.ifQuick(() => automationFindings(answers, only))) ?? [],
    ofHost: (hostname, only) => answers.ifQuick(() => answers.ofHost(hostname, only)),
  };
}
