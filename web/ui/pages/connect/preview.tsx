// A preview asks the server with the snippet's own parameters, so it also tells whether the snippet would work.
import type { JSX } from 'preact';
import type { ErrorBody } from '../../../../core/model/errors.js';
import { hasStatus } from '../../data/live.js';
import type { Data } from '../../data/use-data.js';
import { Empty } from '../../parts/empty.js';
import { Notice } from '../../parts/notice.js';
import { Snippet } from '../../parts/snippet.js';

export const PREVIEWED = 20;

export function CheckedSnippet({
  preview,
  ...snippet
}: {
  preview: Data<unknown>;
  name: string;
  text: string;
}): JSX.Element {
  if (!hasStatus(preview.error, 400)) return <Snippet {...snippet} pending={preview.busy} />;
  return (
    <Notice tone="bad" title="The server would refuse this.">
      {preview.error.details}
    </Notice>
  );
}

export function Refused({ by: { error, details }, effect }: { by: ErrorBody; effect: string }): JSX.Element {
  return (
    <Empty icon="warning" tone="warn" title={`None: ${error.toLowerCase()}`}>
      {effect} {details}
    </Empty>
  );
}
