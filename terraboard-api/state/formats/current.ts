// Format 4, written since Terraform 0.12.
import { isObject } from '../../../core/model/values.js';
import { canonicalModule } from '../address.js';
import { isJsonObject, type JsonObject } from '../json.js';
import {
  addOutputs,
  blockAt,
  deposedAs,
  indexAt,
  instanceOf,
  listAt,
  malformed,
  objectAt,
  objectsAt,
  startDraft,
  textAt,
  type Draft,
  type Instance,
  type Mark,
} from '../shape.js';
import { nestDeclaration } from './flatmap.js';

/** A step that cannot be followed, such as into a set, ends the path there, which hides more rather than less. */
function readMark(path: unknown): Mark {
  const mark: (string | number)[] = [];
  for (const step of Array.isArray(path) ? (path as unknown[]) : [path]) {
    const value = isObject(step) ? step.value : undefined;
    const key = isObject(value) ? value.value : value;
    if (typeof key !== 'string' && typeof key !== 'number') break;
    mark.push(key);
  }
  return mark;
}

function readAttributes(type: string, { attributes, attributes_flat: flat }: JsonObject, place: string): JsonObject {
  if (isJsonObject(attributes)) return attributes;
  return isJsonObject(flat) ? nestDeclaration(type, flat) : objectAt(attributes ?? flat, `${place}.attributes`);
}

function* instancesOf(file: JsonObject): Generator<Instance> {
  for (const [entry, place] of objectsAt(file.resources, 'resources')) {
    const block = blockAt(entry, canonicalModule(textAt(entry.module ?? '', `${place}.module`)), place);
    if (entry.instances === undefined) malformed(`${place}.instances`, 'a list');
    for (const [instance, at] of objectsAt(entry.instances, `${place}.instances`)) {
      const index = indexAt(instance.index_key, `${at}.index_key`);
      const resource = instanceOf(
        block,
        index,
        instance.status === 'tainted',
        readAttributes(block.type, instance, at),
      );
      const marks = listAt(instance.sensitive_attributes, `${at}.sensitive_attributes`);
      yield { resource: deposedAs(instance.deposed, resource), marks: marks.map(readMark) };
    }
  }
}

export function readCurrent(file: JsonObject): Draft {
  const draft = startDraft(file, () => instancesOf(file));
  addOutputs(draft, file.outputs, '', 'outputs');
  return draft;
}
