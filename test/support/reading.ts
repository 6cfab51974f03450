// Shorthands for the tests of the state reader.
import { deepStrictEqual } from 'node:assert';
import type { Resource } from '../../core/model/resources.js';
import { readDocument, type ReadOptions } from '../../terraboard-api/state/read.js';
import { createRedactor } from '../../terraboard-api/state/redact.js';

const redactor = createRedactor();

/** Reads bytes, text, or an object as its JSON. Read a resource at a time, as a large state is, it must give the same. */
export function documentOf(content: unknown, options: Partial<ReadOptions> = {}) {
  const bytes =
    content instanceof Uint8Array
      ? content
      : Buffer.from(typeof content === 'string' ? content : JSON.stringify(content));
  const document = readDocument(bytes, { redactor, ...options });
  if (bytes.length < 2 ** 20) deepStrictEqual(readDocument(bytes, { redactor, ...options, wholeBytes: 0 }), document);
  return document;
}

export function stateOf(content: unknown, options: Partial<ReadOptions> = {}) {
  const document = documentOf(content, options);
  if (document.kind !== 'state') throw new Error(`Not a state: ${JSON.stringify(document)}`);
  return document.state;
}

export function resourceOf(type: string, attributes: Record<string, unknown>, more: Partial<Resource> = {}): Resource {
  const block = { module: '', mode: 'managed', type, name: 'it' } as const;
  return { address: `${type}.it`, ...block, index: null, tainted: false, attributes, ...more };
}

/** A block of a format 4 state, with one instance. Each mark is a path of names and list positions. */
export function block(type: string, attributes: unknown, marks: (string | number)[][] = [], instance: object = {}) {
  const step = (key: string | number, depth: number) =>
    depth === 0 ? { type: 'get_attr', value: key } : { type: 'index', value: { value: key, type: typeof key } };
  const sensitive_attributes = marks.map((mark) => mark.map(step));
  return { mode: 'managed', type, instances: [{ attributes, sensitive_attributes, ...instance }] };
}

/** A format 4 state, whose blocks are named r0, r1 and so on. */
export function format4(blocks: object[], outputs: object = {}) {
  const resources = blocks.map((entry, position) => ({ name: `r${position}`, ...entry }));
  return { version: 4, lineage: 'lineage-1', serial: 1, outputs, resources };
}
