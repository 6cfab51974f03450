// A real sshd on loopback, with keys, a user and a home of its own.
import { chownSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tempFolder, writeFiles } from './files.js';
import { freePort, start, succeed } from './processes.js';
import { program } from './programs.js';

const NOBODY = 65_534;

/** `path` goes before the PATH of its sessions. Nothing listens until `start` is called. */
export async function prepareSshd(path: string[]) {
  const [home, client, port] = [tempFolder(), tempFolder(), await freePort()];
  // As root, sshd would want a system user and a folder in /var.
  const [uid, gid] = process.getuid!() === 0 ? [NOBODY, NOBODY] : [process.getuid!(), process.getgid!()];
  const keygen = (file: string) => succeed(program('ssh-keygen'), ['-q', '-t', 'ed25519', '-N', '', '-f', file]);
  await Promise.all([keygen(join(home, 'host')), keygen(join(client, 'id'))]);
  writeFiles(home, {
    passwd: `deploy:*:${uid}:${gid}::${home}:/bin/sh\n`,
    group: `deploy:x:${gid}:\n`,
    authorized_keys: await succeed(program('ssh-keygen'), ['-y', '-f', join(client, 'id')]),
    sshd_config: `ListenAddress 127.0.0.1:${port}
      HostKey ${home}/host
      AuthorizedKeysFile ${home}/authorized_keys
      PidFile none
      StrictModes no
      PasswordAuthentication no
      KbdInteractiveAuthentication no
      Subsystem sftp internal-sftp
      SetEnv PATH=${[...path, '/usr/bin', '/bin'].join(':')}\n`,
  });
  for (const file of ['.', ...readdirSync(home)]) chownSync(join(home, file), uid, gid);
  const users = { NSS_WRAPPER_PASSWD: join(home, 'passwd'), NSS_WRAPPER_GROUP: join(home, 'group') };

  return {
    home,
    /** Where the matching `ssh` is. */
    bin: dirname(program('ssh-keygen')),
    clientConfig: `Port ${port}
      User deploy
      IdentityFile ${client}/id
      IdentitiesOnly yes
      BatchMode yes
      StrictHostKeyChecking accept-new
      UserKnownHostsFile ${client}/known_hosts\n`,
    async start() {
      const env = { ...users, LD_PRELOAD: program('libnss_wrapper.so') };
      const sshd = start(program('sshd'), ['-D', '-e', '-f', join(home, 'sshd_config')], { uid, gid, env, cwd: home });
      await sshd.until(() => sshd.output.stderr.includes('Server listening'));
      return sshd;
    },
  };
}
