// Every kind of finding. Its page in the reference is made from this table.

export type Severity = 'error' | 'warning';

interface FindingKind {
  readonly severity: Severity;
  readonly meaning: string;
  /** In general. A finding's own `fix` names the place. */
  readonly fix: string;
}

export const FINDING_CODES = {
  'source-unreachable': {
    severity: 'error',
    meaning: 'A source cannot be listed. Its hosts are served as last read.',
    fix: 'Run `kabang doctor`.',
  },
  'state-unreadable': {
    severity: 'error',
    meaning: 'A state is cut off, malformed, too large or cannot be decrypted. Its hosts are served as last read.',
    fix: 'Repair it, give its passphrase, or `exclude` it.',
  },
  'state-missing': {
    severity: 'error',
    meaning: 'A state with hosts in it has vanished. They are still served.',
    fix: 'Bring it back, or run `kabang forget`.',
  },
  'invalid-field': {
    severity: 'error',
    meaning:
      'A value is wrong or was redacted, so it is left out. If the field is required, the declaration keeps its last valid form, if it had one.',
    fix: 'Correct the field and apply.',
  },
  'application-missing': {
    severity: 'error',
    meaning:
      'A host names an application that nobody declares for its environment. The finding offers a similar name, if there is one.',
    fix: "Declare the application, or correct the host's names or environment.",
  },
  'application-removed': {
    severity: 'error',
    meaning: 'An application has left its state, but hosts in other states still use it. It is kept for them.',
    fix: 'Declare it again, or remove those hosts.',
  },
  'application-ambiguous': {
    severity: 'error',
    meaning: "Several declarations could be a host's application, and they differ. The host gets what they agree on.",
    fix: 'Remove all but one, make them agree, or tell them apart by zone or environment.',
  },
  'host-conflict': {
    severity: 'error',
    meaning: 'One hostname stands for several machines. Prometheus keeps the targets of each, and no play reaches any.',
    fix: 'Rename one, correct or set its `ip`, or remove the stale one.',
  },
  'port-conflict': {
    severity: 'error',
    meaning:
      'Two `metrics` entries claim one port of a host, with different keys or `scrape`. The first by name gets it.',
    fix: 'Move one, or give both the same key and `scrape`.',
  },
  'policy-breach': {
    severity: 'error',
    meaning: 'A host lacks a field or a label that the policy requires.',
    fix: 'Declare it for the host or its application.',
  },
  'variable-conflict': {
    severity: 'error',
    meaning: 'Declarations of one host give a variable different values. It gets none of them.',
    fix: 'Make them agree, or set it in one only.',
  },
  'group-conflict': {
    severity: 'error',
    meaning: 'Declarations of one group differ. It gets what they agree on.',
    fix: 'Remove all but one, make them agree, or rename one.',
  },
  'group-cycle': {
    severity: 'error',
    meaning: 'A group is its own descendant. The children within the cycle are left out.',
    fix: 'Remove the child that closes the cycle.',
  },
  'automation-paused': {
    severity: 'error',
    meaning: 'An automation is paused, and runs nothing.',
    fix: 'Check its runs and its due hosts, then `kabang run NAME --resume`.',
  },
  'automation-failed': {
    severity: 'error',
    meaning: 'A play failed on some hosts.',
    fix: 'Correct the error, then `kabang run NAME --failed`.',
  },
  'automation-unreachable': {
    severity: 'error',
    meaning: 'Hosts could not be reached within `reach-timeout`.',
    fix: 'Check the machine and the login, then `kabang run NAME --failed`.',
  },
  'webhook-failing': {
    severity: 'error',
    meaning: 'A webhook cannot deliver. Its events wait.',
    fix: "Mend the receiver, or the webhook's settings.",
  },
  'source-empty': {
    severity: 'warning',
    meaning: 'A source has not shown any state yet, so the fleet counts as incomplete.',
    fix: 'Check its path or prefix, or set `allow-empty`.',
  },
  'state-duplicate': {
    severity: 'warning',
    meaning: 'Two states have one lineage and declare the same host, so one is a copy. It keeps destroyed hosts alive.',
    fix: 'Delete or `exclude` the copy.',
  },
  'lock-stale': {
    severity: 'warning',
    meaning: 'A state has been locked for longer than `settle-timeout`. Nothing is removed meanwhile.',
    fix: 'Finish the run, or `terraform force-unlock`.',
  },
  'removal-held': {
    severity: 'warning',
    meaning: 'An apply failed or was killed. What it removed is still served.',
    fix: 'Apply again until it succeeds, or run `kabang forget`.',
  },
  'unknown-field': {
    severity: 'warning',
    meaning: 'A `null_resource` or `terraform_data` declaration has a field that does not exist.',
    fix: 'Correct or remove it.',
  },
  'application-unused': {
    severity: 'warning',
    meaning: 'No host joins this declaration of an application.',
    fix: 'Declare its hosts, check their names, or remove it.',
  },
  'host-without-ip': {
    severity: 'warning',
    meaning:
      'A host has no `ip` and no `ansible_host`. Unless another declaration of it gives one, Ansible looks its name up in DNS.',
    fix: 'Set `ip`, or the label `addressed_by = "dns"`.',
  },
  'address-taken': {
    severity: 'warning',
    meaning: 'A held host is disabled, since another host or machine now has its IP address.',
    fix: 'Declare it again with its present `ip`, or run `kabang forget`.',
  },
  'ip-reused': {
    severity: 'warning',
    meaning: 'Different hostnames have one IP address.',
    fix: 'Correct the `ip`, remove the stale host, or use one hostname.',
  },
  'name-collision': {
    severity: 'warning',
    meaning: 'An Ansible group had to be renamed, merged or left out.',
    fix: 'Rename the value, or use the group that the message names.',
  },
  'machine-undeclared': {
    severity: 'warning',
    meaning: 'A running machine has no host, so nobody monitors it.',
    fix: 'Declare a host, or use `--adopt-machines`.',
  },
  'unknown-machine-type': {
    severity: 'warning',
    meaning: 'With `--adopt-machines`: a resource looks like a machine, but its type is not known.',
    fix: 'Add the type to `machines.types`, or to `machines.ignore`.',
  },
  'automation-overdue': {
    severity: 'warning',
    meaning: 'Hosts have waited over an hour for an automation.',
    fix: '`kabang explain HOST` says for what.',
  },
  'webhook-gap': {
    severity: 'warning',
    meaning: "A webhook's receiver may have missed events.",
    fix: 'Bring it up to date from `/api/hosts`.',
  },
  'policy-warning': {
    severity: 'warning',
    meaning: 'A host lacks something that a rule with `severity: warning` requires.',
    fix: 'Declare it for the host or its application.',
  },
  'call-crosses-production': {
    severity: 'warning',
    meaning: 'An outbound leads into production from outside it, or the reverse.',
    fix: "Correct it, or declare the callee in the caller's environment.",
  },
  'port-undeclared': {
    severity: 'warning',
    meaning: 'An outbound names a port that the application it calls does not declare.',
    fix: 'Correct it, or declare the port.',
  },
  'production-destroyed': {
    severity: 'warning',
    meaning: 'A plan destroys a production application. This fails `kabang check --plan`.',
    fix: 'Keep it, or `--ignore` this code.',
  },
  'hosts-unmonitored': {
    severity: 'warning',
    meaning: 'A plan keeps hosts but takes their last `metrics`. This fails `kabang check --plan`.',
    fix: 'Keep the `metrics`, or `--ignore` this code.',
  },
  'callee-lost': {
    severity: 'warning',
    meaning: 'A plan removes what an outbound leads to.',
    fix: 'Keep it, or change the outbound first.',
  },
} as const satisfies Record<string, FindingKind>;
