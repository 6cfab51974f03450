// What `terraform show -json` prints for a state. A plan holds the same form as its `prior_state`.
import { canonicalModule } from '../address.js';
import { isContainer, type JsonObject } from '../json.js';
import {
  addOutputs,
  blockAt,
  deposedAs,
  indexAt,
  instanceOf,
  objectAt,
  objectsAt,
  startDraft,
  textAt,
  type Draft,
  type Instance,
  type Mark,
} from '../shape.js';

export function isPlan(file: JsonObject): boolean {
  return 'format_version' in file && ('planned_values' in file || 'resource_changes' in file);
}

/** The paths to each `true` in a tree such as `sensitive_values`. */
export function marksOfTree(tree: unknown, path: Mark = []): Mark[] {
  if (tree === true) return [path];
  return isContainer(tree) ? Object.keys(tree).flatMap((key) => marksOfTree(tree[key], [...path, key])) : [];
}

function* instancesOf(entry: JsonObject, place: string): Generator<Instance> {
  const module = canonicalModule(textAt(entry.address ?? '', `${place}.address`));
  for (const [object, at] of objectsAt(entry.resources, `${place}.resources`)) {
    const index = indexAt(object.index, `${at}.index`);
    const attributes = objectAt(object.values, `${at}.values`);
    const resource = instanceOf(blockAt(object, module, at), index, object.tainted === true, attributes);
    yield { resource: deposedAs(object.deposed_key, resource), marks: marksOfTree(object.sensitive_values) };
  }
  for (const [child, at] of objectsAt(entry.child_modules, `${place}.child_modules`)) yield* instancesOf(child, at);
}

export function readShown(file: JsonObject): Draft {
  const values = objectAt(file.values, 'values');
  const root = objectAt(values.root_module, 'values.root_module');
  const draft = startDraft(file, () => instancesOf(root, 'values.root_module'));
  addOutputs(draft, values.outputs, '', 'values.outputs');
  return draft;
}
