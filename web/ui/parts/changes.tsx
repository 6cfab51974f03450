// A diff, of two versions or of a plan: one fold for each resource or output, and in it each value that differs.
import { diffLines, diffWordsWithSpace } from 'diff';
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Diff, ValueChange } from '../../../core/model/history.js';
import { counted, formatCount, formatPath } from '../text/format.js';
import { Badge, type Tone } from './badge.js';
import './changes.css';
import { Fold } from './fold.js';
import { Value, valueText } from './value.js';

export interface Change extends ValueChange {
  /** Its value is known only after apply. */
  unknown?: boolean;
  /** Shown beside its name. */
  note?: string;
}

export interface Mark {
  sign: string;
  tone: Tone;
  word: string;
}

export const MARKS = {
  added: { sign: '+', tone: 'good', word: 'added' },
  changed: { sign: '~', tone: 'warn', word: 'changed' },
  removed: { sign: '−', tone: 'bad', word: 'removed' },
} satisfies Record<string, Mark>;

/** With no more resources than this, even those that come or go whole are shown open. */
export const FEW_CHANGES = 2;

const FIRST_CHANGES = 100;
/** Beyond these, two values are shown whole: marking what differs would take long and tell little. */
const MOST = { edits: 200, wordCharacters: 1000, contextLines: 3 };

function Side({ is, children }: { is: 'added' | 'removed' | 'kept'; children: ComponentChildren }): JSX.Element {
  return (
    <div class={`side ${is}`}>
      <span class="side-sign">{is === 'kept' ? '' : MARKS[is].sign}</span>
      <code class="value">{children}</code>
    </div>
  );
}

function contextOf(text: string): string {
  const lines = text.split('\n');
  const hidden = lines.length - 2 * MOST.contextLines;
  return hidden > 1 ? lines.toSpliced(MOST.contextLines, hidden, `⋯ ${hidden} unchanged lines`).join('\n') : text;
}

/** Spaces and a carriage return at the end of a line, which may be all that differs, are spelled out. */
function withVisibleEnd(line: string, at: number): ComponentChildren {
  const text = line.trimEnd();
  const end = line.slice(text.length).replace(/[^\r]/g, '·').replaceAll('\r', '\\r');
  return [at > 0 && '\n', text, end && <mark key={at}>{end}</mark>];
}

function markedLines(before: string, after: string): JSX.Element[] | undefined {
  const endsDiffer = before.endsWith('\n') !== after.endsWith('\n');
  const parts = diffLines(before, after, { maxEditLength: MOST.edits });
  return parts?.map(({ added, removed, value }, at) => {
    const text = value.replace(/\n$/, '');
    return (
      <Side key={at} is={added ? 'added' : removed ? 'removed' : 'kept'}>
        {added || removed ? text.split('\n').map(withVisibleEnd) : contextOf(text)}
        {endsDiffer && text === value && <i> (no newline at the end)</i>}
      </Side>
    );
  });
}

/** Only what differs stands out: the lines of a long text, or the words of a short one. */
function markedSides(old: unknown, next: unknown): JSX.Element[] | undefined {
  if (typeof old === 'string' && typeof next === 'string' && (old + next).includes('\n') && old !== next) {
    return markedLines(old, next);
  }
  const [before, after, limit] = [valueText(old), valueText(next), { maxEditLength: MOST.edits }];
  if (before.includes('\n') && after.includes('\n') && before !== after) return markedLines(before, after);
  const words = before.length + after.length <= MOST.wordCharacters && diffWordsWithSpace(before, after, limit);
  if (!words || before === after) return undefined;
  return (['removed', 'added'] as const).map((side) => (
    <Side key={side} is={side}>
      {words.map((word, at) =>
        word[side] ? <mark key={at}>{word.value}</mark> : !word.added && !word.removed && word.value,
      )}
    </Side>
  ));
}

function Sides({ change }: { change: Change }): JSX.Element {
  const { before, after, unknown } = change;
  const marked = before !== undefined && after !== undefined && markedSides(before, after);
  if (marked) return <>{marked}</>;
  return (
    <>
      {before !== undefined && (
        <Side is="removed">
          <Value of={before} />
        </Side>
      )}
      {(after !== undefined || unknown) && (
        <Side is="added">{unknown ? <i>known after apply</i> : <Value of={after} />}</Side>
      )}
    </>
  );
}

interface Props {
  title: ComponentChildren;
  mark: Mark;
  /** Under the title. */
  note?: string | false;
  changes: readonly Change[];
  open: boolean;
}

export function ChangeFold({ title, mark, note, changes, open }: Props): JSX.Element {
  const [shown, show] = useState(FIRST_CHANGES);
  const summary = (
    <>
      <span class={`sign tone-${mark.tone}`} aria-hidden="true">
        {mark.sign}
      </span>
      <span class="change-title">
        {title}
        {note && <span class="muted small">{note}</span>}
      </span>
      <Badge tone={mark.tone}>{mark.word}</Badge>
    </>
  );
  return (
    <Fold summary={summary} open={open && changes.length > 0}>
      <dl class="attributes">
        {changes.slice(0, shown).map((change, at) => (
          <div key={at}>
            <dt class="mono">
              {formatPath(change.path) || 'value'} {change.note && <Badge tone="bad">{change.note}</Badge>}
            </dt>
            <dd class="sides">
              <Sides change={change} />
            </dd>
          </div>
        ))}
      </dl>
      {changes.length === 0 && <p class="changes-end muted small">No value that can be shown differs.</p>}
      {changes.length > shown && (
        <p class="changes-end">
          <button class="control" type="button" onClick={() => show(shown * 4)}>
            Show more of {counted(changes.length, 'change')}
          </button>
        </p>
      )}
    </Fold>
  );
}

interface TalliesProps {
  of: readonly (readonly [Mark, number])[];
  words?: boolean;
  /** What to say if all are zero. A secret may have changed even so. */
  none?: string;
}

/** `+2 ~1 −3`, or with `words`, spelled out. What is zero is left out. */
export function Tallies({ of, words, none = 'no visible resource change' }: TalliesProps): JSX.Element | null {
  const some = of.filter(([, count]) => count > 0);
  if (some.length === 0 && !none) return null;
  return (
    <span class="tallies">
      {some.map(([{ sign, tone, word }, count]) => (
        <span key={word} class={`tone-${tone}`}>
          {sign}
          {formatCount(count)} <span class={words ? undefined : 'unseen'}>{word}</span>
        </span>
      ))}
      {some.length === 0 && <span class="tone-plain">{none}</span>}
    </span>
  );
}

export function talliesOf(counts: Record<keyof typeof MARKS, number>, deposed: Diff['deposed'] = []): [Mark, number][] {
  const aside = (action: string): number => deposed.filter((each) => each.action === action).length;
  return (['added', 'changed', 'removed'] as const).map((action) => [MARKS[action], counts[action] + aside(action)]);
}
