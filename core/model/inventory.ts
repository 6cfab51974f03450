// The answer of `GET /inventory`: what Ansible expects of a script's `--list`.

export interface InventoryGroup {
  hosts: string[];
  children?: string[];
  vars?: Record<string, unknown>;
}

/** Each group by its name, and each host's variables. Text that Ansible would run as a template is `{ __ansible_unsafe }`. */
export type InventoryAnswer = { _meta: { hostvars: Record<string, Record<string, unknown>> } } & {
  [group: string]: InventoryGroup | undefined;
};
