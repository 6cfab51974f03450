import type { JSX } from 'preact';
import { useAddress, type Paging } from '../data/address.js';
import { counted, formatCount } from '../text/format.js';
import { Icon } from './icon.js';
import './pager.css';

function showTop({ currentTarget }: JSX.TargetedMouseEvent<HTMLElement>): void {
  const card = currentTarget.closest('.card');
  if (card && card.getBoundingClientRect().top < 0) card.scrollIntoView();
}

export function Pager({ total, noun, limit, offset }: Paging & { total: number; noun: string }): JSX.Element {
  const address = useAddress();
  const page = offset / limit + 1;
  const last = Math.max(1, Math.ceil(total / limit));
  const range = offset < total ? `${formatCount(offset + 1)}–${formatCount(Math.min(offset + limit, total))}` : 'None';

  function step(label: string, icon: 'left' | 'right', to: number): JSX.Element {
    const href = to >= 1 && to <= last ? address.href({ page: to > 1 ? to : undefined }) : undefined;
    return (
      <a class="control" role="link" href={href} aria-disabled={!href} aria-label={label} onClick={showTop}>
        <Icon name={icon} />
      </a>
    );
  }

  const isWhole = page === 1 && last === 1;
  return (
    <div class="pager">
      <span role="status">{isWhole ? counted(total, noun) : `${range} of ${counted(total, noun)}`}</span>
      {!isWhole && step('Previous page', 'left', Math.min(page - 1, last))}
      {!isWhole && step('Next page', 'right', page + 1)}
    </div>
  );
}

/** For lists that grow at the top, where new rows would shift numbered pages. `next` is the `before` of the older page. */
export function CursorPager({
  count,
  noun,
  next,
}: {
  count: number;
  noun: string;
  next?: string | number;
}): JSX.Element {
  const address = useAddress();
  const step = (text: string, before?: string | number): JSX.Element => (
    <a class="control" href={address.href({ before })} onClick={showTop}>
      {text}
    </a>
  );
  return (
    <div class="pager">
      <span role="status">{counted(count, noun)}, newest first</span>
      {address.text('before') && step('Newest')}
      {next !== undefined && step('Older', next)}
    </div>
  );
}
