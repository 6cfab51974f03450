// Settings whose files may be replaced while a service runs.
import { z } from 'zod';
import { messageOf } from '../model/errors.js';
import { fileSetting, pathSetting } from './schemas.js';

export interface SettingFile<Value> {
  readonly files: readonly [string];
  /** What it held when the settings were loaded. */
  readonly value: Value;
  /** Throws if what it holds now is wrong. No error repeats the text. */
  readonly read: () => Value;
}

export function renewableFileSetting<Value>(
  folder: string,
  content: z.ZodType<Value, string>,
): z.ZodType<SettingFile<Value>> {
  const schema = fileSetting(folder).pipe(content);
  return pathSetting(folder).transform((path, context) => {
    function read(): Value {
      const { data, error } = schema.safeParse(path);
      if (error) throw new Error(error.issues[0]?.message);
      return data;
    }
    try {
      return { files: [path], value: read(), read };
    } catch (error) {
      context.addIssue(messageOf(error));
      return z.NEVER;
    }
  });
}
