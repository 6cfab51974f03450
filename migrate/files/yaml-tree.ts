// YAML or JSON as a tree that keeps lines, tags and each scalar's spelling: Prometheus and Ansible type them differently.
import { isAlias, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, parseAllDocuments, type YAMLMap } from 'yaml';
import { parseYaml } from '../../core/settings/yaml-file.js';
import { UsageError } from '../../core/model/errors.js';

export interface ScalarTree {
  readonly kind: 'scalar';
  readonly place: string;
  readonly text: string;
  /** Neither quoted nor a block, so its spelling decides its type. */
  readonly plain: boolean;
  readonly tag?: string;
}

export interface Entry {
  readonly key: ScalarTree;
  readonly value: Tree;
}

export interface MapTree {
  readonly kind: 'map';
  readonly place: string;
  readonly entries: ReadonlyMap<string, Entry>;
  /** Keys that are written again. The last value is in `entries`. */
  readonly repeated: readonly ScalarTree[];
  readonly tag?: string;
}

interface ListTree {
  readonly kind: 'list';
  readonly place: string;
  readonly items: readonly Tree[];
  readonly tag?: string;
}

export type Tree = ScalarTree | MapTree | ListTree;

/** A chain of merges copies each entry into every later map. */
const MAX_MERGED_ENTRIES = 2_000_000;
const MAX_BRACKET_DEPTH = 500;

/** `place` is `file:line`. No cause may quote a value: it could be a secret. */
export function refuse(place: string, cause: string): never {
  throw new UsageError(`${place}: ${cause}`);
}

export function isNull(tree: Tree): boolean {
  return tree.kind === 'scalar' && tree.plain && !tree.tag && /^(?:|~|null|Null|NULL)$/.test(tree.text);
}

class Builder {
  /** An alias shares its anchor's tree. An anchor counts only once it is complete, so there are no cycles. */
  readonly #anchors = new Map<string, Tree>();
  #merged = 0;

  constructor(private readonly placeAt: (offset: number) => string) {}

  tree(node: unknown, outer: string): Tree {
    const place = isNode(node) && node.range ? this.placeAt(node.range[0]) : outer;
    if (isAlias(node)) {
      return this.#anchors.get(node.source) ?? refuse(place, 'this alias names no earlier anchor; quote a "*" value');
    }
    const tree = this.#build(node, place);
    if (isNode(node) && node.anchor) this.#anchors.set(node.anchor, tree);
    return tree;
  }

  #build(node: unknown, place: string): Tree {
    if (isMap(node)) return { ...this.#map(node, place), tag: node.tag };
    if (isSeq(node))
      return { kind: 'list', place, items: node.items.map((item) => this.tree(item, place)), tag: node.tag };
    if (!isScalar(node)) return { kind: 'scalar', place, text: '', plain: true };
    return { kind: 'scalar', place, text: node.source ?? '', plain: node.type === 'PLAIN', tag: node.tag };
  }

  #map(node: YAMLMap, place: string): MapTree {
    const own = new Map<string, Entry>();
    const merged: Entry[][] = [];
    const repeated: ScalarTree[] = [];
    for (const pair of node.items) {
      const key = this.tree(pair.key, place);
      if (key.kind !== 'scalar') refuse(key.place, 'a key or value starts with "[" or "{"; put it in quotes');
      const value = this.tree(pair.value, key.place);
      if (key.plain && key.text === '<<') {
        merged.push(this.#mergedEntries(value));
        continue;
      }
      if (own.has(key.text)) repeated.push(key);
      own.set(key.text, { key, value });
    }
    const all = [...merged.flat(), ...own.values()];
    return { kind: 'map', place, entries: new Map(all.map((entry) => [entry.key.text, entry])), repeated };
  }

  /** Of a list of maps, the first wins. */
  #mergedEntries(value: Tree): Entry[] {
    return (value.kind === 'list' ? value.items.toReversed() : [value]).flatMap((map) => {
      if (map.kind !== 'map') refuse(map.place, '"<<" merges only maps');
      this.#merged += map.entries.size;
      if (this.#merged > MAX_MERGED_ENTRIES) refuse(map.place, `more than ${MAX_MERGED_ENTRIES} entries are merged`);
      return [...map.entries.values()];
    });
  }
}

/** The parser takes many seconds to give up on these. */
function checkBrackets(text: string, file: string): void {
  let depth = 0;
  for (const token of new Lexer().lex(text)) {
    if (token === '[' || token === '{') depth++;
    if (token === ']' || token === '}') depth--;
    if (depth > MAX_BRACKET_DEPTH) refuse(file, `brackets are nested more than ${MAX_BRACKET_DEPTH} deep`);
  }
}

/** Undefined if every document is blank. */
export function parseTree(text: string, file: string): Tree | undefined {
  checkBrackets(text, file);
  const lineCounter = new LineCounter();
  const placeAt = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  // The parser's own check for repeated keys is quadratic.
  const options = { lineCounter, schema: 'failsafe', uniqueKeys: false, prettyErrors: false } as const;
  const documents = parseAllDocuments(text, { ...options, logLevel: 'silent' });
  const [fault] = documents.flatMap(({ errors }) => errors);
  if (fault) {
    // The reader of configuration files has words for each fault, and throws them.
    parseYaml(text, file);
    refuse(placeAt(fault.pos[0]), 'this is not valid YAML');
  }
  const trees = documents.map(({ contents }) => new Builder(placeAt).tree(contents, file));
  const [tree, second] = trees.filter((each) => !isNull(each));
  if (second) refuse(second.place, 'a second document, which neither Prometheus nor Ansible reads; remove the "---"');
  return tree;
}
