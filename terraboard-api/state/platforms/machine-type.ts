/** Where a provider keeps the facts about a machine. Each list is tried in order. docs/machines.md explains the paths. */
export interface MachineType {
  name?: string[];
  /** Besides `id`. */
  ids?: string[];
  private?: string[];
  public?: string[];
  /** Public addresses that other resources attach in place of its own. Associations come first: they are the fresher. */
  elastic?: string[];
  tags?: string[];
  /** Holds a word such as `running` or `stopped`, or whether the machine is on. */
  power?: string[];
  /** Null, false or empty for a machine that was never started. */
  started?: string[];
  /** True for a template. */
  template?: string[];
}

export type MachineTypes = Readonly<Record<string, MachineType>>;

/** Each of `paths` below each of `places`. */
export function below(places: readonly string[], ...paths: string[]): string[] {
  return paths.flatMap((path) => places.map((place) => `${place}${path}`));
}
