import { formatPath, type FieldPath, type Problem } from '../../core/model/read-fields.js';

export interface Diagnostic {
  readonly summary: string;
  readonly detail: string;
  /** Terraform shows the source line of this part of the configuration. */
  readonly path?: FieldPath;
}

/** Ends a call with errors that Terraform shows to the user. */
export class Refusal extends Error {
  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(({ detail }) => detail).join('\n'));
  }
}

/** The JSON string or number with which the model opens a complaint about a value. */
const LEADING_VALUE = /^(?:"(?:[^"\\]|\\.)*"|-?\d\S*|null) /s;

/** A provider is not told which values are sensitive, so it repeats none. */
export function describeProblem({ path, message }: Problem): string {
  const complaint = message.replace(LEADING_VALUE, '');
  return `${formatPath(path)}${complaint.startsWith('a ') ? ':' : ''} ${complaint}.`;
}

export function diagnosticOf(problem: Problem): Diagnostic {
  // Terraform finds the line of an attribute or of one of its elements, and of nothing deeper.
  return { summary: `Invalid ${problem.path[0]}`, detail: describeProblem(problem), path: problem.path.slice(0, 2) };
}
