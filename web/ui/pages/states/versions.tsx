import type { JSX } from 'preact';
import type { MarkedVersion, StateSummary, Version } from '../../../../core/model/history.js';
import { useAddress } from '../../data/address.js';
import { client } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Empty } from '../../parts/empty.js';
import { Notice } from '../../parts/notice.js';
import { formatTime } from '../../text/format.js';
import { useLatestWord } from './state-status.js';

/** Older ones are reached from the timeline. */
const MOST_OFFERED = 1000;

export const MID_APPLY = 'mid-apply';

export function versionName({ serial, name }: Version): string {
  return serial === null ? `version ${name.slice(0, 8)}` : `serial ${serial}`;
}

export interface Versions {
  /** Newest first. */
  all: readonly MarkedVersion[];
  /** The last version that was stored, even if the state is gone. */
  latest: Version | undefined;
  /** What the page calls `latest`, such as "current". */
  latestWord: string;
  busy: boolean;
}

export function useVersions(state: StateSummary): Versions {
  const { id } = state;
  // A version can settle without anything else changing, as at the end of a source's quiet time.
  const { value, busy } = useData((call) => client.versions(id, { limit: MOST_OFFERED }, call), id, {
    refresh: 'always',
  });
  const all = value?.versions ?? [];
  return { all, latest: state.version ?? all[0], latestWord: useLatestWord(state), busy };
}

/** What is no number becomes 0, which no version has: a garbled link must not open the latest one. */
export function useVersionParameter(name: string): number | undefined {
  const address = useAddress();
  return address.text(name) === undefined ? undefined : (address.number(name) ?? 0);
}

export function NoSuchVersion(): JSX.Element {
  return (
    <Card>
      <Empty icon="search" title="This state has no such version">
        It may have expired. Choose another above.
      </Empty>
    </Card>
  );
}

interface Props {
  label: string;
  versions: Versions;
  /** Null is the nothing before the first version, and undefined one that does not exist. */
  chosen: Version | null | undefined;
  onChange: (id: number) => void;
}

/** Half-done versions come last, out of the way. */
export function VersionPicker({ label, versions, chosen, onChange }: Props): JSX.Element {
  const { all, latest, latestWord, busy } = versions;
  const halfDone = all.filter(({ id, settled }) => settled === false && id !== latest?.id);
  const others: Version[] = all.filter((version) => !halfDone.includes(version));
  if (chosen && !all.some(({ id }) => id === chosen.id)) others.push(chosen);

  function option(version: Version & Partial<MarkedVersion>): JSX.Element {
    const { id, modified_at: time, who, settled } = version;
    const marks = [settled === false && MID_APPLY, id === latest?.id && latestWord];
    return (
      <option key={id} value={id}>
        {[versionName(version), formatTime(time), who, ...marks].filter(Boolean).join(' · ')}
      </option>
    );
  }

  return (
    <select
      class="control"
      aria-label={label}
      aria-busy={busy}
      value={chosen?.id ?? ''}
      onChange={(event) => onChange(Number(event.currentTarget.value))}
    >
      {others.map(option)}
      {!chosen && <option value="">{chosen === null ? 'nothing' : 'Choose a version'}</option>}
      {halfDone.length > 0 && <optgroup label="In the middle of an apply">{halfDone.map(option)}</optgroup>}
    </select>
  );
}

/** Says which of the versions on screen are half done. */
export function HalfDone({ versions, shown }: { versions: Versions; shown: (Version | null)[] }): JSX.Element {
  const halfDone = versions.all.filter(({ id, settled }) => settled === false && shown.some((each) => each?.id === id));
  if (halfDone.length === 0) return <></>;
  return (
    <Notice tone="warn" title="Caught in the middle of an apply:">
      {halfDone.map(versionName).join(' and ')} may hold only part of what that apply did.
    </Notice>
  );
}
