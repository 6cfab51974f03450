import { createReadStream, statSync } from 'node:fs';
import { allFindings } from './findings.js';
import { judge, readGate, type Gate, type GateFlags } from './gate.js';
import { likelyStates, placeOfPlan, type Plan } from './plan/planned-state.js';
import { previewPlan } from './plan/preview.js';
import type { PlannedAutomation } from './plan/runs.js';
import { fleetReport, planReport } from './reports/check.js';
import { someOf } from '../fleet/phrases.js';
import { buildCatalog } from '../fleet/snapshot.js';
import { clientOf } from '../core/client/client.js';
import { messageOf, UsageError } from '../core/model/errors.js';
import { readPlan } from '../terraboard-api/state/plan.js';
import { createRedactor } from '../terraboard-api/state/redact.js';
import type { FleetAccess, OpenFleet } from './access.js';
import type { Answer } from './reports/report.js';

export interface CheckFlags extends GateFlags {
  plan?: string;
  state?: string;
}

/** A plan is parsed as one string, and V8's longest is just under 512 MiB. */
const MAX_PLAN_MIB = 500;

async function readBytes(file: string): Promise<Buffer> {
  const checkSize = (bytes: number): void => {
    if (bytes > MAX_PLAN_MIB * 2 ** 20) throw new Error(`it is larger than ${MAX_PLAN_MIB} MiB`);
  };
  // A pipe has no size until it is read.
  if (file !== '-') checkSize(statSync(file).size);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of (file === '-' ? process.stdin : createReadStream(file)) as AsyncIterable<Buffer>) {
    size += chunk.length;
    checkSize(size);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function loadPlan(file: string, { rules }: FleetAccess): Promise<Plan> {
  const refuse = (reason: string): never => {
    throw new UsageError(`cannot read the plan ${file}: ${reason}`);
  };
  const bytes = await readBytes(file).catch((error) => refuse(messageOf(error)));
  const reading = readPlan(bytes, { redactor: createRedactor(rules?.redaction) });
  return reading.kind === 'plan' ? reading : refuse(reading.reason);
}

async function automationsOf({ api, automations = [] }: FleetAccess): Promise<PlannedAutomation[]> {
  if (api) return (await clientOf(api).automations()).automations;
  return automations.map(({ name, hosts, inventory: { address }, fields, maxDue }) => ({
    name,
    hosts,
    address,
    fields: [...fields],
    max_due: maxDue,
    paused: null,
  }));
}

async function checkPlan(access: FleetAccess, file: string, flags: CheckFlags, gate: Gate): Promise<Answer> {
  const plan = await loadPlan(file, access);
  const fleet = await access.feed.next(undefined);
  // A server still has what the source last declared. Here it would be missing, and any plan would look harmless.
  const unlisted = access.rules && fleet.findings.find(({ code }) => code === 'source-unreachable');
  if (unlisted) throw new Error(`cannot judge the plan against part of the fleet. ${unlisted.message} ${unlisted.fix}`);
  const place = flags.state === undefined ? undefined : placeOfPlan(fleet.states, plan, flags.state);
  if (!place) {
    const likely = likelyStates(fleet.states, plan, flags.state);
    const offer = likely.length > 0 ? ` It may be for ${someOf(likely)}.` : '';
    const problem = flags.state === undefined ? '--plan needs --state' : `the fleet has no state "${flags.state}"`;
    throw new UsageError(`${problem}. Give the id of the state that the plan changes, as SOURCE/PATH.${offer}`);
  }
  const preview = previewPlan(fleet, plan, place, access.rules?.machines, await automationsOf(access));
  const data = { ...preview, ...judge(gate, preview.findings, preview) };
  return { data, report: planReport(data), ok: data.failed_on.length === 0 };
}

async function checkFleet({ feed }: FleetAccess, gate: Gate): Promise<Answer> {
  const catalog = buildCatalog(await feed.next(undefined));
  const data = { ...judge(gate, allFindings(catalog)), incomplete: catalog.incomplete };
  return { data, report: fleetReport(catalog, data), ok: data.failed_on.length === 0 };
}

export async function check(flags: CheckFlags, open: OpenFleet): Promise<Answer> {
  if (flags.state !== undefined && flags.plan === undefined) throw new UsageError('--state goes with --plan');
  const gate = readGate(flags, flags.plan !== undefined);
  const access = await open();
  return flags.plan === undefined ? checkFleet(access, gate) : checkPlan(access, flags.plan, flags, gate);
}
