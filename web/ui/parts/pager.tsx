import type { JSX } from 'preact';
import { useAddress, type Paging } from '../data/address.js';
import { counted, formatCount } from '../text/format.js';
import { Icon } from './icon.js';
import './pager.css';

export function showTop({ currentTarget }: JSX.TargetedMouseEvent<HTMLElement>): void {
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
