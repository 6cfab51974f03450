// Follows a page as its reader would: it saves each file, types each command into one shell, and compares what is printed.
import { expect } from 'vitest';
import { afterFile } from './cleanup.js';
import { tempFolder } from './files.js';
import { start } from './processes.js';

export interface Step {
  /** The paragraph before it. */
  intro: string;
  command: string;
  /** The `text` block after it, where "…" stands for anything within a line. */
  shown?: string;
}

/** A block that is neither `sh` nor `text` is a file, which the end of its paragraph names. */
export function stepsOf(page: string) {
  const steps: Step[] = [];
  for (const [, intro = '', language, body] of page.matchAll(/((?:^.+\n)+)\n(?=```(\w+)\n([^]*?)^```$)/gm)) {
    const file = /`([\w.]+)`:\n$/.exec(intro)?.[1];
    if (language === 'text') steps.at(-1)!.shown = body;
    else if (language === 'sh') steps.push({ intro, command: body! });
    else if (file) steps.push({ intro, command: `cat > ${file} <<'EOF'\n${body}EOF\n` });
    else throw new Error(`No file is named in: ${intro}`);
  }
  return steps;
}

/** The lines that are shown must come in that order. Others may come between them, and spacing does not count. */
function patternOf(shown: string) {
  const lines = shown.split('\n').map((line) => line.trim().replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  const patterns = lines.filter(Boolean).map((line) => `^ *${line.replace(/ +/g, ' +').replaceAll('…', '.*')}$`);
  return new RegExp(patterns.join('[^]*'), 'm');
}

export function openTerminal(env: NodeJS.ProcessEnv) {
  const cwd = tempFolder();
  const shell = start('bash', [], { cwd, env, stdio: 'pipe', detached: true });
  // Its process group has the servers that a failed test leaves running.
  afterFile(() => {
    try {
      process.kill(-shell.child.pid!, 'SIGKILL');
    } catch {
      // Nothing of it is left.
    }
  });
  shell.child.stdin!.write(`trap 'echo "FAILED: $BASH_COMMAND"' ERR\n`);

  async function type(command: string) {
    shell.output.stdout = '';
    shell.child.stdin!.write(`{\n${command}\n} < /dev/null 2>&1\necho END\n`);
    await shell.until(() => shell.output.stdout.endsWith('END\n'));
    return shell.output.stdout;
  }

  /** Only a step that the page says takes seconds is tried again. */
  async function follow({ intro, command, shown }: Step) {
    if (!shown) expect(await type(command), command).not.toContain('FAILED');
    else if (!intro.includes('seconds')) expect(await type(command), command).toMatch(patternOf(shown));
    else await expect.poll(() => type(command), { message: command, interval: 500 }).toMatch(patternOf(shown));
  }

  return { type, follow };
}
