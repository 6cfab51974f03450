// One pass over attributes, in place, for all that Terraform did not mark: names, places, copies and text.
import { kindOfType, MARKER } from '../../../core/model/carriers.js';
import { schemaOf, type Schema } from '../../../core/model/fields.js';
import { REDACTED } from '../../../core/model/formats.js';
import { isDynamic } from '../dynamic.js';
import { PastLimit } from '../json-scan.js';
import { ExactNumber, isContainer, parseExact, stringifyExact, type JsonObject } from '../json.js';
import { concealed, fieldHolders, type Secrets, type Subject } from './marks.js';
import type { Names } from './names.js';
import { placeOf, type Place, type Places } from './places.js';
import { isSecretArgument, scrubText, SUSPECT } from './text.js';

export interface Rules {
  names: Names;
  places: Places;
}

/**
 * In a declaration, text with a secret is replaced whole, so that it counts as absent instead of becoming a wrong
 * target. The name and copy rules spare its `own` fields, but not the `rest`: labels and unknown fields.
 */
type Scope = 'ordinary' | 'own' | 'rest';

/** JSON text within JSON text within…; beyond this it is hidden unread. */
const MAX_TEXT_NESTING = 4;

const PAIR_NAMES = ['name', 'key', 'Name', 'Key'];
const ID_FIELDS = ['project', 'service', 'application', 'hostname'];

/** Null, booleans and empty values tell nothing, and hiding them would suggest a secret where there is none. */
function tellsNothing(value: unknown): boolean {
  if (isDynamic(value)) return tellsNothing(value.value);
  if (isContainer(value)) return Object.values(value).every(tellsNothing);
  return value === null || typeof value === 'boolean' || value === '' || value === 'true' || value === 'false';
}

function looksLikeJson(text: string): boolean {
  const trimmed = text.trim();
  return ['{}', '[]'].includes(`${trimmed[0]}${trimmed.at(-1)}`) && trimmed.includes('"');
}

function ownFields(type: string, fields: JsonObject): Schema {
  const marker = fields[MARKER];
  const kind = kindOfType(type) ?? (typeof marker === 'string' ? marker.trim() : undefined);
  return kind === 'application' || kind === 'host' ? schemaOf(kind) : {};
}

export class Sweep {
  private readonly names: Names;
  private readonly places: Places;

  private type = '';
  private holders: readonly JsonObject[] = [];
  private changes = 0;
  private textNesting = 0;

  constructor(
    { names, places }: Rules,
    private readonly secrets: Secrets,
  ) {
    this.names = names;
    this.places = places;
  }

  subject(subject: Subject): void {
    const { type, attributes } = subject;
    this.type = type;
    this.holders = fieldHolders(subject);
    const place = this.places.of(type);
    if (type === 'terraform_data' && place?.inner.has('input'))
      this.member(attributes, 'output', attributes.output, placeOf(place, 'input'), 'ordinary');
    this.object(attributes, place, 'ordinary');
    if (kindOfType(type) && 'id' in attributes && ID_FIELDS.some((name) => attributes[name] === REDACTED)) {
      attributes.id = REDACTED;
    }
  }

  private object(object: JsonObject, place: Place | undefined, scope: Scope): void {
    if (this.holders.includes(object)) return this.declaration(object, place);
    for (const key in object) {
      const value = object[key];
      if (value !== null && value !== '' && typeof value !== 'boolean')
        this.member(object, key, value, place && placeOf(place, key), scope);
    }
  }

  private declaration(fields: JsonObject, place: Place | undefined): void {
    const own = ownFields(this.type, fields);
    const identifier = kindOfType(this.type) ? 'id' : MARKER;
    for (const key in fields) {
      const isOwn = key === identifier || (key !== 'labels' && Object.hasOwn(own, key));
      const isMarker = key === MARKER && Object.keys(own).length > 0;
      if (!isMarker) this.member(fields, key, fields[key], place && placeOf(place, key), isOwn ? 'own' : 'rest');
    }
  }

  private member(holder: JsonObject, key: string, value: unknown, place: Place | undefined, scope: Scope): void {
    const isSecret = place?.verdict ? place.verdict === 'secret' : scope !== 'own' && this.hasSecretName(holder, key);
    if (!isSecret || this.mustLookInside(value, place))
      this.replace(holder, key, value, this.value(value, place, scope));
    else if (value !== undefined && !tellsNothing(value)) this.replace(holder, key, value, concealed(value));
  }

  private replace(holder: JsonObject, key: string, value: unknown, replacement: unknown): void {
    if (replacement === value) return;
    holder[key] = replacement;
    this.changes++;
  }

  private mustLookInside(value: unknown, place: Place | undefined): boolean {
    const inner = isDynamic(value) ? value.value : value;
    return isContainer(inner) && (place?.holdsExempt === true || this.holders.includes(inner));
  }

  private hasSecretName(holder: JsonObject, key: string): boolean {
    const verdict = this.names.verdict(key);
    if (verdict !== 'pair-value') return verdict === 'secret';
    const prefix = key.slice(0, -'value'.length);
    return PAIR_NAMES.some((name) => this.names.isSecret(holder[prefix + name]));
  }

  private value(value: unknown, place: Place | undefined, scope: Scope): unknown {
    if (typeof value === 'string') return this.text(value, place, scope);
    if (typeof value === 'number' || value instanceof ExactNumber) {
      const isShort = typeof value === 'number' && value >= 0 && value < 1e7 && Number.isInteger(value);
      return !isShort && this.isCopy(String(value), place, scope) ? REDACTED : value;
    }
    if (Array.isArray(value)) this.list(value, place, scope);
    else if (isDynamic(value)) this.replace(value, 'value', value.value, this.value(value.value, place, scope));
    else if (isContainer(value)) this.object(value, place, scope);
    return value;
  }

  private list(list: unknown[], place: Place | undefined, scope: Scope): void {
    for (let position = 0; position < list.length; position++) {
      const item = list[position];
      const isNamed = place?.verdict
        ? place.verdict === 'secret'
        : position > 0 && scope !== 'own' && isSecretArgument(list[position - 1], item, this.names);
      const isSecret = isNamed && !isContainer(item) && !tellsNothing(item);
      const replacement = isSecret ? REDACTED : this.value(item, place, scope);
      if (replacement === item) continue;
      list[position] = replacement;
      this.changes++;
    }
  }

  private isCopy(text: string, place: Place | undefined, scope: Scope): boolean {
    return this.secrets.has(text) && scope !== 'own' && place?.verdict !== 'exempt';
  }

  private text(text: string, place: Place | undefined, scope: Scope): string {
    if (this.isCopy(text, place, scope)) return REDACTED;
    if (!SUSPECT.test(text)) return text;
    const json = looksLikeJson(text) ? this.jsonText(text, place, scope) : undefined;
    if (json !== undefined) return json;
    const scrubbed = scrubText(text, this.names, scope !== 'own' && place?.verdict !== 'exempt');
    return scope === 'ordinary' || scrubbed === text ? scrubbed : REDACTED;
  }

  /** Undefined if the text is not JSON after all. Text without a secret keeps its spelling. */
  private jsonText(text: string, place: Place | undefined, scope: Scope): string | undefined {
    if (this.textNesting >= MAX_TEXT_NESTING) return REDACTED;
    let parsed: unknown;
    try {
      parsed = parseExact(text);
    } catch (error) {
      return error instanceof PastLimit ? REDACTED : undefined;
    }
    const before = this.changes;
    this.textNesting++;
    this.value(parsed, place, scope);
    this.textNesting--;
    return this.changes === before ? text : stringifyExact(parsed);
  }
}
