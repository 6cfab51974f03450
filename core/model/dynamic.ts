// A state stores an attribute that has no fixed type as {value, type}.
import { isObject } from './values.js';

export interface Dynamic extends Record<string, unknown> {
  value: unknown;
  type: unknown;
}

function isType(type: unknown): boolean {
  if (!Array.isArray(type)) return type === 'string' || type === 'number' || type === 'bool' || type === 'dynamic';
  if (type.length !== 2) return false;
  const [kind, inner] = type as unknown[];
  if (kind === 'object') return isObject(inner) && Object.values(inner).every(isType);
  if (kind === 'tuple') return Array.isArray(inner) && inner.every(isType);
  return (kind === 'list' || kind === 'set' || kind === 'map') && isType(inner);
}

/** Without the provider's schema this is a guess, but what it takes for a `type` can hold only names. */
export function isDynamic(value: unknown): value is Dynamic {
  return (
    isObject(value) &&
    value.type !== undefined &&
    isType(value.type) &&
    'value' in value &&
    Object.keys(value).length === 2
  );
}
