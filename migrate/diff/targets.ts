// File SD against the HTTP SD routes.
import type { Catalog } from '../../fleet/catalog.js';
import { distinct, groupBy } from '../../fleet/collections.js';
import { OWN_LABEL_PREFIX } from '../../core/model/formats.js';
import { compareText } from '../../core/model/values.js';
import type { Labels } from '../../http-sd/labels.js';
import type { SdQuery } from '../../http-sd/query.js';
import { targetGroups } from '../../http-sd/targets.js';
import type { FileTarget } from '../files/file-sd.js';
import { scrubbed, shownValue } from '../files/secrets.js';

export interface LostLabel {
  readonly target: string;
  readonly label: string;
  /** Null where the scrape job's own setting applied. */
  readonly before: string | null;
  readonly after: string | null;
  readonly place: string;
}

export interface RelabelRule {
  readonly action: 'labelmap';
  readonly regex: string;
}

export interface TargetChanges {
  readonly lost: { targets: { target: string; place: string }[]; labels: LostLabel[] };
  readonly gained: { targets: string[]; labels: { label: string; targets: string[] }[] };
  /** What turns `__meta_kabang_` labels back into those of the files. */
  readonly rules: RelabelRule[];
  /** The keys of `labels` that targets with a port have only through those rules. */
  readonly mappedKeys: string[];
}

const LABEL_PREFIX = `${OWN_LABEL_PREFIX}label_`;
/** Where a label can be served, other than under its own name. The later rule overwrites the earlier. */
const PREFIXES = [OWN_LABEL_PREFIX, LABEL_PREFIX];
const LABELS_FIRST = PREFIXES.toReversed();

/** Served with a target, each of these replaces a setting of the scrape job. */
const OVERRIDING = /^(?:job|instance|__metrics_path__|__scheme__|__param_.*)$/;

interface Match {
  readonly served: Labels;
  readonly lost: LostLabel[];
  readonly mapped: { prefix: string; label: string }[];
}

function match({ target, labels, place }: FileTarget, served: Labels, job: string | undefined): Match {
  const valueOf = (name: string): string | undefined => (Object.hasOwn(served, name) ? served[name] : undefined);
  const result: Match = { served, lost: [], mapped: [] };
  for (const [label, value] of labels) {
    if (valueOf(label) === value) continue;
    const prefix = LABELS_FIRST.find((each) => valueOf(each + label) !== undefined) ?? '';
    const after = valueOf(prefix + label);
    if (after === value) {
      result.mapped.push({ prefix, label });
      continue;
    }
    const shown = after === undefined ? null : shownValue(label, after);
    result.lost.push({ target, label, before: shownValue(label, value), after: shown, place });
  }
  for (const [label, after] of Object.entries(served)) {
    if (!OVERRIDING.test(label) || labels.has(label) || (label === 'job' && after === job)) continue;
    const before = label === 'job' ? (job ?? null) : null;
    result.lost.push({ target, label, before, after: shownValue(label, after), place });
  }
  return result;
}

function rulesFor(matches: readonly Match[]): RelabelRule[] {
  const mapped = matches.flatMap((each) => each.mapped);
  return PREFIXES.flatMap((prefix) => {
    const labels = distinct(mapped.filter((each) => each.prefix === prefix).map(({ label }) => label));
    return labels.length > 0 ? [{ action: 'labelmap', regex: `${prefix}(${labels.sort(compareText).join('|')})` }] : [];
  });
}

/** A target may be served several times. All the labels that a file gives it must be on one of those. */
export function compareTargets(
  wanted: readonly FileTarget[],
  catalog: Catalog,
  queries: readonly SdQuery[],
  job: string | undefined,
): TargetChanges {
  const groups = queries.flatMap((query) => targetGroups(catalog, query));
  const listings = groups.flatMap(({ targets, labels }) => targets.map((target) => ({ target, labels })));
  const served = groupBy(listings, ({ target }) => target);

  const missing = wanted.filter(({ target }) => !served.has(target));
  const found = wanted.flatMap((entry) => {
    const matches = (served.get(entry.target) ?? []).map(({ labels }) => match(entry, labels, job));
    const [best] = matches.sort((a, b) => a.lost.length - b.lost.length);
    return best ? [{ ...best, target: entry.target, port: entry.port }] : [];
  });

  const entries = groupBy(wanted, ({ target }) => target);
  const isNew = (target: string, label: string): boolean =>
    !label.startsWith(OWN_LABEL_PREFIX) &&
    !OVERRIDING.test(label) &&
    !entries.get(target)?.some(({ labels }) => labels.has(label));
  const newLabels = found.flatMap(({ target, served: labels }) =>
    Object.keys(labels).flatMap((label) => (isNew(target, label) ? [{ label, target }] : [])),
  );
  return {
    lost: {
      targets: missing.map(({ target, place }) => ({ target: scrubbed(target), place })),
      labels: found.flatMap(({ lost }) => lost),
    },
    gained: {
      targets: [...served.keys()].filter((target) => !entries.has(target)).sort(compareText),
      labels: [...groupBy(newLabels, ({ label }) => label)]
        .sort(([a], [b]) => compareText(a, b))
        .map(([label, all]) => ({ label, targets: distinct(all.map(({ target }) => target)) })),
    },
    rules: rulesFor(found),
    mappedKeys: distinct(
      found.flatMap(({ mapped, port }) =>
        mapped.flatMap(({ prefix, label }) => (port && prefix === LABEL_PREFIX ? label : [])),
      ),
    ).sort(compareText),
  };
}
