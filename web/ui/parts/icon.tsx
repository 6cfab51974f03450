import type { JSX } from 'preact';
import './icon.css';

/** Strokes on a grid of 16. */
const PATHS = {
  overview: 'M2.5 2.5h4.5v6H2.5zM9.5 2.5h4v3.5h-4zM9.5 8.5h4v5h-4zM2.5 11h4.5v2.5H2.5z',
  application: 'M8 1.75l5.5 3v6.5l-5.5 3-5.5-3v-6.5zM2.5 4.75L8 7.75l5.5-3M8 7.75v6.5',
  host: 'M2.25 2.75h11.5v4.25H2.25zM2.25 9h11.5v4.25H2.25zM4.75 4.9h.01M4.75 11.1h.01',
  warning: 'M8 2.25l6.25 11H1.75zM8 6.75v2.75M8 11.4v.01',
  error: 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5zM6 6l4 4M10 6l-4 4',
  sound: 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5zM5.4 8.2l1.8 1.8 3.4-3.7',
  connect: 'M6 1.75v3M10 1.75v3M4 4.75h8V7.5a4 4 0 0 1-8 0zM8 11.5v2.75',
  state: 'M8 2l6.25 3L8 8 1.75 5zM1.75 8L8 11l6.25-3M1.75 11L8 14l6.25-3',
  search: 'M7 2.25a4.75 4.75 0 1 0 0 9.5 4.75 4.75 0 0 0 0-9.5zM10.5 10.5l3.25 3.25',
  plan: 'M3.25 1.75h6.25l3.25 3.25v9.25h-9.5zM6 7h4M8 5v4M6 11.5h4',
  lock: 'M3.5 7.25h9v6.5h-9zM5.5 7.25V4.75a2.5 2.5 0 0 1 5 0v2.5',
  target: 'M1.5 8.25h3l2-5 3 9.5 2-4.5h3',
  group: 'M1.75 3.25h4.5l1.5 2h6.5v7.5H1.75z',
  version: 'M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM8 1.5v4M8 10.5v4',
  copy: 'M5.75 5.75h8v8h-8zM10.25 3.5V2.25h-8v8H3.5',
  check: 'M3.25 8.5l3.25 3.25 6.25-7.25',
  down: 'M4.5 6.5L8 10l3.5-3.5',
  left: 'M9.5 4.5L6 8l3.5 3.5',
  right: 'M6.5 4.5L10 8l-3.5 3.5',
  arrow: 'M2.75 8h10.5M9.5 4.25L13.25 8 9.5 11.75',
  swap: 'M2.75 5.25h10.5l-2.5-2.5M13.25 10.75H2.75l2.5 2.5',
  activity: 'M2.1 6a6.25 6.25 0 1 1-.2 3.4M1.75 2.75V6H5M8 5.25V8l2 1.25',
  run: 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5zM6.6 5.5v5l4-2.5z',
  clock: 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5zM8 4.75V8l2.25 1.5',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name, size = 16 }: { name: IconName; size?: number }): JSX.Element {
  return (
    <svg class={`icon icon-${name}`} width={size} height={size} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
