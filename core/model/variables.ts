// What a state may tell Ansible. Whoever can write a state must not thereby run commands on the controller.
import type { Kind } from './declaration.js';
import { canonicalIp, isPort, PRIVATE_KEY_TEXT } from './formats.js';
import { isObject } from './values.js';

/** `#jinja2:` needs no braces, since it can redefine the delimiters. */
const TEMPLATE = /\{[{%#]|^#jinja2:/;

export function isTemplate(text: string): boolean {
  return TEMPLATE.test(text);
}

/** Ansible replaces an object that has such a key, or refuses the whole inventory. */
export function isMarker(key: string): boolean {
  return key.startsWith('__ansible_');
}

interface Setting {
  readonly holds: (value: unknown) => boolean;
  readonly expected: string;
  readonly onlyFor?: Kind;
}

function matching(pattern: RegExp): Setting['holds'] {
  return (value) => ['string', 'number', 'boolean'].includes(typeof value) && pattern.test(String(value));
}

// Users and addresses reach the command line of ssh, and a shell if there is a ProxyCommand.
const USER: Setting = {
  holds: matching(/^\w[\w.@\\-]{0,255}$/),
  expected: 'a user name of letters, digits and . _ - @ \\',
};

const SETTINGS: Readonly<Record<string, Setting>> = {
  ansible_host: {
    holds: (value) => typeof value === 'string' && (/^\w[\w.-]{0,253}$/.test(value) || !!canonicalIp(value)),
    expected: 'a DNS name or an IP address',
    onlyFor: 'host',
  },
  ansible_group_priority: { holds: matching(/^-?\d{1,9}$/), expected: 'a whole number', onlyFor: 'group' },
  ansible_user: USER,
  ansible_port: {
    holds: (value) => matching(/^\d+$/)(value) && isPort(Number(value)),
    expected: 'a port from 1 to 65535',
  },
  ansible_become: { holds: matching(/^(?:true|false|yes|no|on|off|1|0)$/i), expected: 'true or false' },
  ansible_become_user: USER,
  // The other types run a task's commands on the controller, or in a container there.
  ansible_connection: {
    holds: matching(/^(?:ansible\.builtin\.)?(?:ssh|paramiko|paramiko_ssh|winrm|psrp)$/),
    expected: 'one of ssh, paramiko, winrm and psrp',
  },
};

/** Plays trust these to be Ansible's own, and find files on the controller through some of them. */
const MAGIC_NAME =
  /^(?:inventory_(?:dir|file|hostname|hostname_short)|groups|group_names|hostvars|play_hosts|playbook_dir|role_path|omit|vars|lookup|query|q)$/;

const DEEPEST = 32;

function contentProblem(value: unknown, depth: number): string | undefined {
  if (typeof value === 'string') return PRIVATE_KEY_TEXT.test(value) ? 'holds private key text' : undefined;
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER)
    return 'holds a number too large to keep exactly, unless it is written as a string';
  if (!isObject(value) && !Array.isArray(value)) return undefined;
  if (depth > DEEPEST) return `is nested more than ${DEEPEST} levels deep`;
  for (const [key, item] of Object.entries(value)) {
    // Only values can be marked as text.
    if (isTemplate(key) || isMarker(key)) return 'has a key that Ansible would not take as text';
    const problem = contentProblem(item, depth + 1);
    if (problem) return problem;
  }
  return undefined;
}

function problemOf(name: string, value: unknown, kind: Kind): string | undefined {
  if (name === '') return 'needs a name';
  if (name.startsWith('kabang_')) return "is a name of Kabang's own";
  if (MAGIC_NAME.test(name)) return "is a name of Ansible's own";
  if (!name.startsWith('ansible_')) return contentProblem({ [name]: value }, 0);
  const setting = SETTINGS[name];
  if (!setting) return 'is a setting of Ansible that a state may not make';
  if (setting.onlyFor && setting.onlyFor !== kind) return `may be declared only for a ${setting.onlyFor}`;
  // A symbol stands for a value that is known only after apply.
  return typeof value === 'symbol' || setting.holds(value) ? undefined : `must be ${setting.expected}`;
}

/** Ends every complaint about a variable. */
export const PUT_IN_GROUP_VARS = 'put it in group_vars/ beside the playbooks';

/** Why a variable may not be in a declaration of this kind, or nothing. It reads on from the name, and repeats no value. */
export function variableProblem(name: string, value: unknown, kind: Kind): string | undefined {
  const problem = problemOf(name, value, kind);
  return problem && `${problem}; ${PUT_IN_GROUP_VARS}`;
}

/** AWX's limit, which it counts in code points. */
export const LONGEST_GROUP_NAME = 512;

/** Why hosts and groups cannot be put in a group of this name, or nothing. It reads on from the name. */
export function groupNameProblem(name: string): string | undefined {
  if (name === 'all' || name === '_meta' || isMarker(name)) return 'is a name that Ansible reserves';
  if (['localhost', '127.0.0.1', '::1'].includes(name)) return 'is what plays call the control node';
  if (name.startsWith('kabang_')) return 'starts with "kabang_", which Kabang reserves';
  // A group's name cannot be marked as text, and reaches plays through group_names.
  if (isTemplate(name)) return 'would be run as a template';
  // Ansible reads group_vars/NAME on the controller.
  if (/\/|^\.*$/.test(name)) return 'must not be a path';
  if (/[\p{Cc}\p{Cs}]/u.test(name)) return 'is not printable';
  return Array.from(name).length > LONGEST_GROUP_NAME ? `is longer than ${LONGEST_GROUP_NAME} characters` : undefined;
}
