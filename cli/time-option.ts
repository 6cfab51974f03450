import { InvalidArgumentError, Option } from 'commander';
import { messageOf } from '../core/model/errors.js';
import { localTimeText, readTypedTime } from '../core/model/typed-time.js';

/** A flag that takes a time. How it was read is echoed on stderr, since a server's zone is often not its user's. */
export function timeOption(flag: string, description: string): Option {
  const forms = '"2026-12-22 03:00" in the local zone, RFC 3339, or 2h for two hours ago';
  return new Option(`${flag} <time>`, `${description}: ${forms}`).argParser((text) => {
    try {
      const time = readTypedTime(text);
      // A zone that TZ gives as a rule has no name.
      const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone || 'the local zone';
      console.error(`${flag} is ${localTimeText(time.getTime())} in ${timeZone}, or ${time.toISOString()}`);
      return time;
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  });
}
