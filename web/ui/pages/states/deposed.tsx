import type { JSX } from 'preact';
import { Badge } from '../../parts/badge.js';

export function DeposedBadge({ id }: { id: string }): JSX.Element {
  return (
    <Badge tone="warn" title="A replacement has set this object aside, and has not destroyed it yet">
      deposed {id}
    </Badge>
  );
}
