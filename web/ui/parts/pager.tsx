import type { JSX } from 'preact';
import { useAddress, type Paging } from '../data/address.js';
import { counted, formatCount } from '../text/format.js';
import { Empty } from './empty.js';
import { Icon } from './icon.js';
import './pager.css';

function showTop({ currentTarget }: JSX.TargetedMouseEvent<HTMLElement>): void {
  const card = currentTarget.closest('.card');
  if (card && card.getBoundingClientRect().top < 0) card.scrollIntoView();
}

interface Props extends Paging {
  total: number;
  noun: string;
  /** Nothing is drawn under a list that fits on its one page. */
  quiet?: boolean;
}

export function Pager({ total, noun, limit, offset, quiet }: Props): JSX.Element | null {
  const address = useAddress();
  const page = offset / limit + 1;
  const last = Math.max(1, Math.ceil(total / limit));
  const range = `${formatCount(offset + 1)}–${formatCount(Math.min(offset + limit, total))}`;
  const hrefOf = (to: number): string => address.href({ page: to > 1 ? to : undefined });

  function step(label: string, icon: 'left' | 'right', to: number): JSX.Element {
    const href = to >= 1 && to <= last ? hrefOf(to) : undefined;
    return (
      <a class="control" role="link" href={href} aria-disabled={!href} aria-label={label} onClick={showTop}>
        <Icon name={icon} />
      </a>
    );
  }

  if (page > last) {
    const back = (
      <a class="control" href={hrefOf(last)}>
        Go to the last page
      </a>
    );
    return (
      <Empty icon="search" title={`There is no page ${formatCount(page)}`} action={back}>
        The list has {counted(total, noun)}, on {counted(last, 'page')}.
      </Empty>
    );
  }
  const isWhole = last === 1;
  if (isWhole && quiet) return null;
  return (
    <div class="pager">
      <span role="status">{isWhole ? counted(total, noun) : `${range} of ${counted(total, noun)}`}</span>
      {!isWhole && step('Previous page', 'left', page - 1)}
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
  if (count === 0) return <Empty icon="search" title={`There is no older ${noun}`} action={step('Go to the newest')} />;
  return (
    <div class="pager">
      <span role="status">{counted(count, noun)}, newest first</span>
      {address.text('before') && step('Newest')}
      {next !== undefined && step('Older', next)}
    </div>
  );
}
