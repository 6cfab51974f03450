// Reads a YAML file as people save it. No message quotes the file: any part of it may be a secret.
import { readFileSync } from 'node:fs';
import {
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  visit,
  type Document,
  type ErrorCode,
  type Scalar,
} from 'yaml';
import { messageOf, UsageError } from '../model/errors.js';
import { decodeText } from '../model/text.js';
import { readGiven } from '../model/usage.js';
import { isObject } from '../model/values.js';

export interface YamlFile {
  /** Every value is text, as written, or null. So `007` and `1.10` survive, and quotes change nothing. */
  readonly values: Record<string, unknown>;
  /** `file:line` of the key at this path, or of the nearest one above it that is written. */
  placeOf(path: readonly PropertyKey[]): string;
}

const QUOTE_IT = 'put the value in quotes';

const SYNTAX_PROBLEMS: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'a backslash in double quotes starts an escape; use single quotes',
  BAD_INDENT: 'the indentation does not line up, or a bracket is left open',
  BAD_SCALAR_START: `a value starts with a character that YAML reserves; ${QUOTE_IT}`,
  BLOCK_AS_IMPLICIT_KEY: `the next line is indented too far, or a value holds ": "; if so, ${QUOTE_IT}`,
  DUPLICATE_KEY: 'this key is given twice',
  MISSING_CHAR: 'a closing quote or bracket, a comma, a dash or a colon is missing',
  MULTILINE_IMPLICIT_KEY: 'a key lacks its colon, or the space after it',
  TAB_AS_INDENT: 'YAML is indented with spaces, not tabs',
  TAG_RESOLVE_FAILED: `a value starts with "!"; ${QUOTE_IT}`,
};

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  ENAMETOOLONG: 'it is not the path of a file',
  EACCES: 'this user may not read it',
};

/** The error gives the cause alone, without the path. */
export function readTextFile(path: string): string {
  try {
    return decodeText(readFileSync(path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Error(code === undefined ? messageOf(error) : (FILE_PROBLEMS[code] ?? code), { cause: error });
  }
}

/** What the parser's code does not tell, and a faulty line shows. */
function likelyCause(line: string): string | undefined {
  if (line.startsWith('```')) return 'remove the ``` lines that came with the copied text';
  if (/(?:^\s*|:)[^\S \t]/.test(line)) return 'this line has a no-break or wide space where YAML needs a plain one';
  if (/[[{].*[^"']\$\{/.test(line)) return 'inside { } or [ ], write "${VARIABLE}" in quotes';
  return undefined;
}

function isBlank({ contents }: Document): boolean {
  return contents === null || (isScalar(contents) && contents.value === null);
}

function offsetOf(document: Document, path: readonly PropertyKey[]): number | undefined {
  let node: unknown = document.contents;
  let offset: number | undefined;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    const item: unknown = isSeq(node) ? node.items[Number(step)] : undefined;
    const written = pair?.key ?? item;
    if (!isNode(written)) break;
    offset = written.range?.[0];
    node = pair ? pair.value : item;
  }
  return offset;
}

/** `expand` rewrites each value after parsing, so what it puts in can never be read as YAML. */
export function parseYaml(saved: string, name: string, expand = (value: string): string => value): YamlFile {
  // YAML allows a lone CR to end a line, but the parser would take such a file for one line.
  const text = saved.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const place = (offset?: number): string =>
    offset === undefined ? name : `${name}:${lineCounter.linePos(offset).line}`;
  const options = { lineCounter, prettyErrors: false, merge: true, logLevel: 'silent' } as const;
  const documents = parseAllDocuments(text, options);

  const [fault] = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
  if (fault) {
    const lineText = text.split('\n')[lineCounter.linePos(fault.pos[0]).line - 1] ?? '';
    const cause = SYNTAX_PROBLEMS[fault.code] ?? 'this is not valid YAML';
    throw new UsageError(`${place(fault.pos[0])}: ${likelyCause(lineText) ?? cause}`);
  }
  const [document, second] = documents.filter((each) => !isBlank(each));
  if (!document) return { values: {}, placeOf: () => name };
  if (second) throw new UsageError(`${place(second.contents?.range[0])}: a second document; remove the "---" above it`);

  const problems: string[] = [];
  function toText(key: unknown, scalar: Scalar): void {
    if (key === 'key' || scalar.value === null) return;
    try {
      scalar.value = expand(scalar.source ?? '');
    } catch (error) {
      problems.push(`${place(scalar.range?.[0])}: ${messageOf(error)}`);
    }
  }
  visit(document, {
    Scalar: toText,
    Alias(_key, alias) {
      if (!alias.resolve(document)) problems.push(`${place(alias.range?.[0])}: a value starts with "*"; ${QUOTE_IT}`);
    },
  });
  if (problems.length > 0) throw new UsageError(problems.join('\n'));

  const values = readGiven<unknown>(name, () => document.toJS({ maxAliasCount: 10_000 }));
  if (!isObject(values)) throw new UsageError(`${place(document.contents?.range[0])}: expected "key: value" lines`);
  return { values, placeOf: (path) => place(offsetOf(document, path)) };
}

/** A file named on the command line. */
export function readGivenFile(path: string): string {
  return readGiven(`cannot read ${path}`, () => readTextFile(path));
}
