import type { JSX } from 'preact';
import type { MarkedVersion, Version } from '../../../../core/model/history.js';
import { client } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Notice } from '../../parts/notice.js';
import { formatTime } from '../../text/format.js';

/** Older ones are reached from the timeline. */
const MOST_OFFERED = 1000;

export const MID_APPLY = 'mid-apply';

export function versionName({ serial, name }: Version): string {
  return serial === null ? `version ${name.slice(0, 8)}` : `serial ${serial}`;
}

export function useVersions(id: string): readonly MarkedVersion[] {
  // A version can settle without anything else changing, as at the end of a source's quiet time.
  const data = useData((call) => client.versions(id, { limit: MOST_OFFERED }, call), id, { refresh: 'always' });
  return data.value?.versions ?? [];
}

interface Props {
  label: string;
  versions: readonly MarkedVersion[];
  /** Null is the nothing before the first version. */
  chosen: Version | null;
  onChange: (id: number) => void;
}

function describe(version: Version & Partial<MarkedVersion>): string {
  const { modified_at: time, who, settled, current } = version;
  const parts = [versionName(version), formatTime(time), who, settled === false && MID_APPLY, current && 'current'];
  return parts.filter(Boolean).join(' · ');
}

/** Half-done versions come last, out of the way. */
export function VersionPicker({ label, versions, chosen, onChange }: Props): JSX.Element {
  const halfDone = versions.filter(({ settled, current }) => settled === false && !current);
  const others: Version[] = versions.filter((version) => !halfDone.includes(version));
  if (chosen && !versions.some(({ id }) => id === chosen.id)) others.push(chosen);
  const option = (version: Version): JSX.Element => (
    <option key={version.id} value={version.id}>
      {describe(version)}
    </option>
  );
  return (
    <select
      class="control"
      aria-label={label}
      value={chosen?.id ?? ''}
      onChange={(event) => onChange(Number(event.currentTarget.value))}
    >
      {others.map(option)}
      {!chosen && <option value="">nothing</option>}
      {halfDone.length > 0 && <optgroup label="In the middle of an apply">{halfDone.map(option)}</optgroup>}
    </select>
  );
}

/** Says which of the versions on screen are half done. */
export function HalfDone({
  versions,
  shown,
}: {
  versions: readonly MarkedVersion[];
  shown: (Version | null)[];
}): JSX.Element {
  const halfDone = versions.filter(({ id, settled }) => settled === false && shown.some((each) => each?.id === id));
  if (halfDone.length === 0) return <></>;
  return (
    <Notice tone="warn" title="Caught in the middle of an apply:">
      {halfDone.map(versionName).join(' and ')} may hold only part of what that apply did.
    </Notice>
  );
}
