import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { Icon } from './icon.js';
import './snippet.css';

const CONFIRMATION_MS = 2000;
const COMMENT_OR_KEY = /^(\s*(?:- )?)(?:(#.*)|([\w-]+)(?=:| +=))?(.*)$/s;

/** Enough colour for YAML and HCL to be skimmed. */
function Line({ text }: { text: string }): JSX.Element {
  const [, indent, comment, key, rest] = COMMENT_OR_KEY.exec(text) ?? [];
  return (
    <>
      {indent}
      <span class={comment ? 'muted' : 'snippet-key'}>{comment ?? key}</span>
      {rest}
    </>
  );
}

interface Props {
  name: string;
  text: string;
  /** Without colour. */
  plain?: boolean;
  /** It cannot be copied until it is known to be right. */
  pending?: boolean;
}

export function Snippet({ name, text, plain, pending }: Props): JSX.Element {
  const code = useRef<HTMLPreElement>(null);
  const [outcome, setOutcome] = useState<string>();

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome('Copied');
    } catch {
      // Over plain HTTP a page has no clipboard, but can still copy what is selected.
      if (code.current) getSelection()?.selectAllChildren(code.current);
      setOutcome(document.execCommand('copy') ? 'Copied' : 'Selected');
    }
    setTimeout(() => setOutcome(undefined), CONFIRMATION_MS);
  }

  return (
    <figure class="snippet" aria-label={name}>
      <figcaption>
        <span class="mono muted">{name}</span>
        <button class="control" type="button" aria-live="polite" disabled={pending} onClick={() => void copy()}>
          <Icon name={outcome ? 'check' : 'copy'} size={14} />
          {outcome ?? 'Copy'}
        </button>
      </figcaption>
      <pre ref={code} tabIndex={0}>
        {plain ? text : text.split(/(?<=\n)/).map((line, at) => <Line key={at} text={line} />)}
      </pre>
    </figure>
  );
}
