import type { JSX } from 'preact';
import type { Version } from '../../../../core/model/history.js';
import { client } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { formatTime } from '../../text/format.js';

/** Older ones are reached from the timeline. */
const MOST_OFFERED = 1000;

export function versionName({ serial, name }: Version): string {
  return serial === null ? `version ${name.slice(0, 8)}` : `serial ${serial}`;
}

export function useVersions(id: string): readonly Version[] {
  return useData((call) => client.versions(id, { limit: MOST_OFFERED }, call), id).value?.versions ?? [];
}

interface Props {
  label: string;
  versions: readonly Version[];
  /** Null is the nothing before the first version. */
  chosen: Version | null;
  onChange: (id: number) => void;
}

export function VersionPicker({ label, versions, chosen, onChange }: Props): JSX.Element {
  const offered = chosen && !versions.some(({ id }) => id === chosen.id) ? [...versions, chosen] : versions;
  return (
    <select
      class="control"
      aria-label={label}
      value={chosen?.id ?? ''}
      onChange={(event) => onChange(Number(event.currentTarget.value))}
    >
      {offered.map((version) => (
        <option key={version.id} value={version.id}>
          {`${versionName(version)} · ${formatTime(version.modified_at)}${version.current ? ' · current' : ''}`}
        </option>
      ))}
      {!chosen && <option value="">nothing</option>}
    </select>
  );
}
