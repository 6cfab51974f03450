import type { ComponentChildren } from 'preact';

/** A long id breaks after a slash or an underscore, before it breaks anywhere else. */
export function wrappable(name: string): ComponentChildren {
  return name.split(/(?<=[/_])/).map((part) => [part, <wbr />]);
}
