// The thread behind the routes of history.ts.
import { nativeAnswers, type NativeAnswers } from '../terraboard-api/history/answers.js';
import type { RedactionSettings } from '../terraboard-api/state/redact.js';
import { openDatabase, type StoreLocation } from '../terraboard-api/store/database.js';
import { terraboardAnswers, type TerraboardAnswers } from '../terraboard-api/terraboard/answers.js';
import { pathsIn, type Backends } from '../terraboard-api/terraboard/paths.js';
import type { PlanPreparer } from '../terraboard-api/terraboard/submit-route.js';
import { serveCalls } from '../terraboard-api/threads.js';

export interface HistorySettings {
  location: StoreLocation;
  backends: Backends;
  redaction: RedactionSettings;
}

export type HistoryAnswers = NativeAnswers & TerraboardAnswers & PlanPreparer;

export default serveCalls(async ({ location, backends, redaction }: HistorySettings): Promise<HistoryAnswers> => {
  const { db } = await openDatabase(location, 'read');
  return {
    ...nativeAnswers(db),
    ...terraboardAnswers({ db, pathOf: pathsIn(backends) }),
    // Loaded late: most threads never see a plan.
    preparePlan: async (body) => (await import('../terraboard-api/history/submission.js')).preparePlan(body, redaction),
  };
});
