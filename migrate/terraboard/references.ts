const REFERENCE = /\$\$\{|\$\{(\w+)\}/g;

export function variablesIn(text: string): string[] {
  return [...text.matchAll(REFERENCE)].flatMap(([, name]) => name ?? []);
}

/** Stands a `${VARIABLE}` in for each secret, so that what is printed can be committed. */
export class References {
  /** What each new variable must be set to, in words. */
  readonly meanings = new Map<string, string>();
  readonly #taken: Set<string>;
  readonly #given = new Map<string, string>();

  /** `taken` are the variables that the input refers to already. */
  constructor(taken: Iterable<string>) {
    this.#taken = new Set(taken);
  }

  hide(secret: string | undefined, preferredName: string, meaning: string): string | undefined {
    if (secret === undefined || /^\$\{\w+\}$/.test(secret)) return secret;
    const key = `${preferredName} ${secret}`;
    let name = this.#given.get(key);
    if (name === undefined) {
      name = claimName(preferredName, '_', this.#taken);
      this.#given.set(key, name);
      this.meanings.set(name, meaning);
    }
    return `\${${name}}`;
  }

  /** An address is a secret only if it holds a login. */
  hideLogin(url: string | undefined, preferredName: string, meaning: string): string | undefined {
    return url?.includes('@') ? this.hide(url, preferredName, meaning) : url;
  }
}

/** The name itself if it is free, else with the lowest number that makes it so. */
export function claimName(name: string, separator: string, taken: Set<string>): string {
  let free = name;
  for (let count = 2; taken.has(free); count += 1) free = `${name}${separator}${count}`;
  taken.add(free);
  return free;
}
