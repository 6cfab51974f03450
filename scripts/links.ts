// Finds the links in Markdown, and the pages named in other files, that lead nowhere.
import { posix } from 'node:path';
import type { ParserOptions } from 'prettier';
import { parsers } from 'prettier/plugins/markdown';

/** As much of a Markdown syntax tree as matters here. */
interface Node {
  readonly type: string;
  readonly value?: string;
  readonly url?: string;
  readonly children?: readonly Node[];
  readonly position: { readonly start: { readonly line: number } };
}

interface Link {
  readonly file: string;
  readonly line: number;
  readonly url: string;
  /** The folder at which it starts. */
  readonly from: string;
}

const OUTSIDE = /^[a-z]+:/;
const PAGE_NAME = /(?<![\w/-])docs\/[\w/-]+\.md(?:#[\w-]+)?/g;

function allOf(node: Node): Node[] {
  return [node, ...(node.children ?? []).flatMap(allOf)];
}

/** As GitHub makes them: a heading that repeats gets -1, then -2. */
function anchorsOf(nodes: readonly Node[]): Set<string> {
  const anchors = new Set<string>();
  for (const heading of nodes.filter(({ type }) => type === 'heading')) {
    const words = allOf(heading).map(({ value = '' }) => value.toLowerCase());
    const slug = words
      .join('')
      .replace(/[^\p{L}\p{M}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-');
    let anchor = slug;
    for (let count = 1; anchors.has(anchor); count++) anchor = `${slug}-${count}`;
    anchors.add(anchor);
  }
  return anchors;
}

function markdownLinks(file: string, nodes: readonly Node[]): Link[] {
  return nodes.flatMap(({ url, position }) =>
    url === undefined || OUTSIDE.test(url) ? [] : { file, line: position.start.line, url, from: posix.dirname(file) },
  );
}

function namedPages(file: string, text: string): Link[] {
  return text
    .split('\n')
    .flatMap((line, index) =>
      [...line.matchAll(PAGE_NAME)].map(([url]) => ({ file, line: index + 1, url, from: '.' })),
    );
}

/** Takes the text of every file, by its path from the root. Other sites are not asked. */
export async function linkProblems(files: ReadonlyMap<string, string>): Promise<string[]> {
  const anchors = new Map<string, Set<string>>();
  const links: Link[] = [];
  for (const [file, text] of files) {
    if (file.endsWith('.md')) {
      const nodes = allOf((await parsers.markdown.parse(text, {} as ParserOptions)) as Node);
      anchors.set(file, anchorsOf(nodes));
      links.push(...markdownLinks(file, nodes));
    } else links.push(...namedPages(file, text));
  }

  const paths = [...files.keys()];
  return links.flatMap(({ file, line, url, from }) => {
    const [path = '', anchor] = url.split('#').map(decodeURIComponent);
    const target = path ? posix.join(from, path).replace(/\/$/, '') : file;
    const exists = files.has(target) || paths.some((each) => each.startsWith(`${target}/`));
    if (!exists) return `${file}:${line}: there is no ${target}`;
    return anchor && anchors.get(target)?.has(anchor) === false
      ? `${file}:${line}: ${target} has no heading #${anchor}`
      : [];
  });
}
