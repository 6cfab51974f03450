// What the reconciler asks of whatever runs a play. docs/automation.md describes the runners.

export interface RunHost {
  /** As the inventory spells it. It is a plain name, and no group of Kabang's inventory has it. */
  readonly name: string;
  /** Its `ansible_host`. */
  readonly address: string;
}

/** A run is stored before its runner hears of it. */
export interface Run {
  /** A UUID. Unlike the run's number, it is not used again after a store was restored. */
  readonly key: string;
  readonly automation: string;
  /** Never empty. Nothing else may be touched. */
  readonly hosts: readonly RunHost[];
  /** Milliseconds since the epoch. */
  readonly startedAt: number;
  /** Then the runner ends the work, waits until it has ended, and gives an `error`. */
  readonly deadline: number;
  /** The last that `launching` or `save` stored. With one, work may be under way: find it, and do not launch again. */
  readonly note?: unknown;
}

export interface RunContext {
  /** This process is stopping, or another has taken over. Reject soon; the run is given to a runner again later. */
  readonly signal: AbortSignal;
  /**
   * Call it just before the launch. It rejects if a host may not be touched any more, or another replica has taken
   * over: let that error through. Otherwise it stores the note, which must be JSON.
   */
  readonly launching: (note: unknown) => Promise<void>;
  /**
   * For work that was launched and still waits for its turn: why one of these hosts must not be touched after all. A
   * doubt that passes by itself, such as a locked state, is no objection.
   */
  readonly objection: (names: readonly string[]) => string | undefined;
  /** Stores a later note, and the page of the job. It rejects if another replica has taken over. */
  readonly save: (note: unknown, url?: string) => Promise<void>;
  /** Adds to the output, which starts empty at each call of `run`. The reconciler redacts and bounds it. */
  readonly output: (text: string) => void;
  /** Writes the automation's whole inventory, in Ansible's script protocol, to a new file. */
  readonly writeInventory: (path: string) => Promise<void>;
}

export interface HostResult {
  /**
   * `skipped`: no task ran on it. `interrupted`: Ansible gave up early, because of another host. That and `unreachable`
   * are tried again later.
   */
  readonly status: 'configured' | 'failed' | 'unreachable' | 'skipped' | 'interrupted';
  /** The task and its message. It is redacted like the output. */
  readonly error?: string;
}

export type Outcome =
  /** A host without a result is `skipped`, or `failed` if there is an `error` of the whole run, such as a time-out. */
  | { readonly kind: 'ended'; readonly hosts: ReadonlyMap<string, HostResult>; readonly error?: string }
  /**
   * The hosts stay due, and get a new run after a pause.
   * - `refused`: nothing ran, and somebody must correct something. It counts as a failed run.
   * - `postponed`: nothing ran, for a reason that passes by itself, such as a server that is down.
   * - `interrupted`: something may have run, and nothing is running any more.
   */
  | { readonly kind: 'refused' | 'postponed' | 'interrupted'; readonly error: string };

export type RunnerCheck = { readonly name: string; readonly message: string } & (
  { readonly status: 'ok' } | { readonly status: 'warning' | 'failed'; readonly fix: string }
);

export interface Runner {
  /**
   * Launches a run or, given a note, finds it again; then follows it to its end. If it throws before a note was stored,
   * the run is `refused`. If it throws later, it is called again with the note, and the hosts stay `running` meanwhile.
   */
  run(run: Run, context: RunContext): Promise<Outcome>;
  /** For `kabang doctor`. It runs nothing on any host. */
  check(signal: AbortSignal): Promise<RunnerCheck[]>;
  /** Texts that are masked wherever the output has them. */
  readonly secrets?: readonly string[];
}

export interface ConfiguredRunner {
  /** What it runs, for people and to know a renamed automation by. It holds no secret. */
  readonly target: string;
  /** It contacts nothing. */
  readonly open: () => Promise<Runner>;
}
