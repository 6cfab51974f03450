import type { Only } from '../../../core/model/access.js';

const NUMBERS = new Intl.NumberFormat('en');
const RELATIVE = new Intl.RelativeTimeFormat('en', { style: 'narrow' });

const SECONDS_IN = [
  ['year', 365 * 86_400],
  ['month', 30 * 86_400],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

export function formatCount(count: number): string {
  return NUMBERS.format(count);
}

export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** A time ahead of this machine's clock is taken for now. */
export function formatAge(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  const [unit, size] = SECONDS_IN.find(([, each]) => seconds >= each) ?? [];
  return unit ? RELATIVE.format(-Math.floor(seconds / size), unit) : 'just now';
}

export function formatLength(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return seconds < 1 ? '<1s' : `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** In UTC, so that it reads the same in a message to another office, and beside the server's log. */
export function formatTime(time: string | number): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? String(time) : `${date.toISOString().slice(0, 19).replace('T', ' ')} UTC`;
}

/** With its milliseconds, if it has any: the fleet can differ within a second. */
export function formatExactTime(time: string | number): string {
  const fraction = (new Date(time).toJSON() as string | null)?.slice(19, 23).replace('.000', '') ?? '';
  return formatTime(time).replace(/ UTC$/, `${fraction} UTC`);
}

/** Text from a plan or a setting becomes a link only if it is a web address. */
export function webUrl(text: string): string | undefined {
  return /^https?:\/\//i.test(text) && URL.canParse(text) ? text : undefined;
}

/** A place within a value, as HCL would write it. */
export function formatPath(path: readonly (string | number)[]): string {
  const steps = path.map((step) => (/^[A-Za-z_][\w-]*$/.test(String(step)) ? `.${step}` : `[${JSON.stringify(step)}]`));
  return steps.join('').replace(/^\./, '');
}

export function previewNote(shown: number, total: number): string {
  return shown < total ? `the first ${shown} of ${formatCount(total)}` : formatCount(total);
}

/** The part of the fleet that a token is confined to. */
export function onlyText({ project, environment }: Only): string {
  const parts = [
    project && `project ${project.join(' or ')}`,
    environment && `environment ${environment.join(' or ')}`,
  ];
  return parts.filter(Boolean).join(', ');
}
