// Substring search by the rules of SQL's LIKE: `%` is any run, `_` is any one character, and a backslash escapes.

export interface Like {
  readonly test: (text: string) => boolean;
  /** Runs of plain text that every match holds. */
  readonly literals: readonly string[];
}

const TOKEN = /\\(.)|./gsu;

export function asPattern(literal: string): string {
  return literal.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&');
}

/** The stretches between `%`s, each as the runs of plain text between its `_`s. */
function parse(pattern: string): string[][] {
  let runs = [''];
  const stretches = [runs];
  for (const [token, escaped] of pattern.matchAll(TOKEN)) {
    if (token === '%') stretches.push((runs = ['']));
    else if (token === '_') runs.push('');
    else runs[runs.length - 1] += escaped ?? token;
  }
  return stretches;
}

/** The first place that fits a stretch is never worse than a later one, so nothing is ever tried twice. */
export function like(pattern = ''): Like {
  const stretches = parse(pattern).filter((runs) => runs.join('_') !== '');
  const expressions = stretches.map((runs) => new RegExp(runs.map(asPattern).join('.'), 'gsu'));

  function test(text: string): boolean {
    let from = 0;
    for (const expression of expressions) {
      expression.lastIndex = from;
      if (!expression.test(text)) return false;
      from = expression.lastIndex;
    }
    return true;
  }

  return { test, literals: stretches.flat().filter((run) => run !== '') };
}
