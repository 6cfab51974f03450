import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { openWith, type Settings } from '../../support/backends/backend.js';
import { terraformWorkspace } from '../../support/terraform.js';

interface Trial {
  /** The `backend` block. */
  backend: string;
  settings: Settings;
  /** Where the workspaces `default` and `staging` end up. */
  paths: [string, string];
  /** HCL for a value that the state is to hold. */
  payload?: string;
}

/** Real Terraform applies two workspaces, and is held up in one of them. The source must see what Terraform sees. */
export async function followsTerraform({ backend, settings, paths, payload = '"small"' }: Trial) {
  const main = `
    terraform {
      ${backend}
    }
    resource "terraform_data" "web" {
      input = ${payload}
      provisioner "local-exec" {
        command = "while [ ! -e go ] && [ -e main.tf ]; do sleep 0.05; done"
      }
    }`;
  const terraform = await terraformWorkspace('terraform', { 'main.tf': main });
  const source = await openWith(settings);
  const pull = async () => JSON.parse(await terraform.succeed(['state', 'pull']));
  const stored = async (path: string) => JSON.parse((await source.text(path))!);

  await terraform.init();
  await terraform.succeed(['workspace', 'new', 'staging']);
  const applying = terraform.start(['apply', '-auto-approve']);
  await applying.until(() => applying.output.stdout.includes('Executing'));
  const locked = await source.state(paths[1]);
  expect(locked).toMatchObject({ workspace: 'staging', lock: { who: expect.any(String) } });

  writeFileSync(join(terraform.folder, 'go'), '');
  expect(await applying.exited).toMatchObject({ code: 0 });
  await expect.poll(async () => (await source.state(paths[1]))!.lock).toBeUndefined();
  expect((await source.state(paths[1]))!.token).not.toBe(locked!.token);
  expect(await stored(paths[1])).toEqual(await pull());

  await terraform.succeed(['workspace', 'select', 'default']);
  await terraform.apply();
  expect(await source.paths()).toEqual(paths.toSorted());
  expect(await source.state(paths[0])).toMatchObject({ workspace: 'default' });
  expect((await stored(paths[0])).resources).toMatchObject([{ type: 'terraform_data', name: 'web' }]);

  await terraform.succeed(['workspace', 'delete', '-force', 'staging']);
  expect(await source.paths()).toEqual([paths[0]]);
  return source;
}
