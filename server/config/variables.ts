/** Replaces each `${NAME}`, once: what a variable holds is never expanded. `$${` is a literal `${`. */
export function expandVariables(text: string, environment: NodeJS.ProcessEnv): string {
  // Taken as text, it would make a token that anyone can guess.
  if (/^\$(?:[A-Z_][A-Z\d_]*|\([A-Z_][A-Z\d_]*\))$/.test(text)) {
    throw new Error('a variable needs braces: write "${VARIABLE}". To mean this very text, put it in a variable');
  }
  return text.replace(/\$\$\{|\$\{(?:([A-Za-z_]\w*)\})?/g, (match, name?: string) => {
    if (match === '$${') return '${';
    if (name === undefined) throw new Error('"${" must start a ${VARIABLE}; write "$${" for the characters themselves');
    const value = Object.hasOwn(environment, name) ? environment[name] : undefined;
    if (value === undefined) throw new Error(`the environment variable ${name} is not set`);
    return value;
  });
}
