// The walk over attributes, in place, for all that Terraform did not mark. A first pass hides whole values and learns
// every secret. A second rewrites the texts that hold one, once all are known, so that none is cut in two.
import { kindOfMarker, kindOfType, MARKER } from '../../../core/model/carriers.js';
import { schemaOf, type Schema } from '../../../core/model/fields.js';
import { REDACTED } from '../../../core/model/formats.js';
import { isDynamic } from '../../../core/model/dynamic.js';
import { ExactNumber, isContainer, stringifyExact, type JsonObject } from '../json.js';
import { jsonIn } from './json-text.js';
import { keyMask } from './keys.js';
import { isPayload, isSecretKind } from './kinds.js';
import { looksGenerated } from './looks.js';
import { concealed, fieldHolders, type Subject } from './marks.js';
import type { Names } from './names.js';
import { placeOf, type Place, type Places } from './places.js';
import type { Secrets } from './secrets.js';
import { hideSpans, type Span } from './spans.js';
import { isSuspect, secretsIn, secretWords } from './text.js';

export interface Rules {
  names: Names;
  places: Places;
}

/**
 * In a declaration, text with a secret is replaced whole, so that it counts as absent instead of becoming a wrong
 * target. Names spare its `own` fields, and so do all copies but certain ones. No copy counts in its `identity`, without
 * which a host would vanish. The `rest` are labels, variables and unknown fields.
 */
type Scope = 'ordinary' | 'identity' | 'own' | 'rest';

/** JSON text within JSON text within…; beyond this it is hidden unread. */
const MAX_TEXT_NESTING = 4;

/** V8 hashes longer texts by their length alone, so a set of them is slow. */
const MAX_REMEMBERED_LENGTH = 16_000;

/** A large state must not be kept whole among the texts that are remembered. */
const MAX_REMEMBERED_CHARACTERS = 2 ** 20;

const ID_FIELDS = ['project', 'service', 'application', 'hostname', 'name'];

/** Null, booleans and empty values tell nothing, and hiding them would suggest a secret where there is none. */
function tellsNothing(value: unknown): boolean {
  if (isDynamic(value)) return tellsNothing(value.value);
  if (isContainer(value)) return Object.values(value).every(tellsNothing);
  return value === null || typeof value === 'boolean' || value === '' || value === 'true' || value === 'false';
}

function ownFields(type: string, fields: JsonObject): Schema {
  const kind = kindOfType(type) ?? kindOfMarker(fields[MARKER]);
  return kind ? schemaOf(kind) : {};
}

function isByName(scope: Scope): boolean {
  return scope === 'ordinary' || scope === 'rest';
}

/** What the first pass has met in a subject, which tells whether it needs the second. */
export interface Met {
  subject: Subject;
  texts: string[];
  holdsSecretText: boolean;
}

export class Sweep {
  private readonly names: Names;
  private readonly places: Places;
  /** The texts that the first pass has met in the present subject; undefined in the second. */
  private texts: string[] | undefined;
  private holdsSecretText = false;
  /** Texts in which the rules find nothing. A state repeats its tags and descriptions many times. */
  private readonly clean = new Set<string>();
  private cleanCharacters = 0;

  private type = '';
  private holders: readonly JsonObject[] = [];
  /** The attributes, if they are those of a key or a secret. */
  private payloadHolder: JsonObject | undefined;
  private changes = 0;
  private textNesting = 0;

  private readonly maskKey = keyMask((key) => this.spansIn(key, undefined, 'ordinary').length > 0);

  constructor(
    { names, places }: Rules,
    private readonly secrets: Secrets,
  ) {
    this.names = names;
    this.places = places;
  }

  first(subject: Subject): Met {
    const texts: string[] = (this.texts = []);
    this.holdsSecretText = false;
    this.subject(subject);
    this.texts = undefined;
    return { subject, texts, holdsSecretText: this.holdsSecretText };
  }

  /** Call it once every subject has had the first pass. */
  second({ subject, texts, holdsSecretText }: Met): void {
    if (holdsSecretText || this.secrets.recurIn(texts)) this.subject(subject);
  }

  /** For a `for_each` key, once all is learned. Its words are the user's names for things, so no name in it means a secret. */
  holdsSecret(key: string): boolean {
    return this.spansIn(key, undefined, 'ordinary', false).length > 0;
  }

  private subject(subject: Subject): void {
    const { type, attributes } = subject;
    this.type = type;
    this.holders = fieldHolders(subject);
    this.payloadHolder = isSecretKind(type) ? attributes : undefined;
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
      // A set is often written as a map of its members to `true`.
      if (value !== null && value !== '' && (value === true || typeof value !== 'boolean'))
        this.member(object, key, value, place && placeOf(place, key), scope);
    }
  }

  private declaration(fields: JsonObject, place: Place | undefined): void {
    const own = ownFields(this.type, fields);
    const identifier = kindOfType(this.type) ? 'id' : MARKER;
    for (const key in fields) {
      const value = fields[key];
      if (value === null || (key === MARKER && Object.keys(own).length > 0)) continue;
      const isOwn = key !== 'labels' && key !== 'vars' && Object.hasOwn(own, key);
      const scope = key === identifier || (isOwn && ID_FIELDS.includes(key)) ? 'identity' : isOwn ? 'own' : 'rest';
      this.member(fields, key, value, place && placeOf(place, key), scope);
    }
  }

  private member(holder: JsonObject, key: string, value: unknown, place: Place | undefined, scope: Scope): void {
    const { kind, isOdd } = this.names.verdict(key);
    const mayBeNamed = kind === 'secret' || kind === 'key' || kind === 'pair-value';
    const isNamed = mayBeNamed && isByName(scope) && this.names.hidesMember(holder, key);
    const isSecret = place?.verdict
      ? place.verdict === 'secret'
      : isNamed || (holder === this.payloadHolder && isPayload(holder, key, this.names));

    if (!isSecret || this.mustLookInside(value, place)) {
      this.replace(holder, key, value, this.value(value, place, scope));
    } else if (value !== undefined && !tellsNothing(value)) {
      const isKey = holder === this.payloadHolder && typeof value === 'string' && looksGenerated(value);
      if (this.texts) this.secrets.learn(value, key, isNamed || isKey ? 'credential' : 'member');
      this.replace(holder, key, value, concealed(value));
    }
    if (isOdd && this.text(key, place, scope) !== key && !this.texts) this.rename(holder, key);
  }

  private replace(holder: JsonObject, key: string, value: unknown, replacement: unknown): void {
    if (replacement === value) return;
    holder[key] = replacement;
    this.changes++;
  }

  /** Under a stand-in, a label would be a wrong one, so the value goes with its key. */
  private rename(holder: JsonObject, key: string): void {
    delete holder[key];
    const standIn = this.maskKey(key);
    this.replace(holder, standIn === key ? REDACTED : standIn, undefined, REDACTED);
  }

  private mustLookInside(value: unknown, place: Place | undefined): boolean {
    const inner = isDynamic(value) ? value.value : value;
    return isContainer(inner) && (place?.holdsExempt === true || this.holders.includes(inner));
  }

  private value(value: unknown, place: Place | undefined, scope: Scope): unknown {
    if (typeof value === 'string') return this.text(value, place, scope);
    if (typeof value === 'number' || value instanceof ExactNumber) {
      const isShort = typeof value === 'number' && value >= 0 && value < 1e5 && Number.isInteger(value);
      return isShort || this.text(String(value), place, scope) !== REDACTED ? value : REDACTED;
    }
    if (Array.isArray(value)) this.list(value, place, scope);
    else if (isDynamic(value)) {
      this.replace(value, 'value', value.value, this.value(value.value, place, scope));
      if (!this.texts) value.type = this.maskType(value.type);
    } else if (isContainer(value)) this.object(value, place, scope);
    return value;
  }

  /** The type of a dynamic attribute repeats its keys. */
  private maskType(type: unknown): unknown {
    if (Array.isArray(type)) return type.map((inner) => this.maskType(inner));
    if (!isContainer(type)) return type;
    const shown = (key: string): string => (this.names.verdict(key).isOdd ? this.maskKey(key) : key);
    return Object.fromEntries(Object.entries(type).map(([key, inner]) => [shown(key), this.maskType(inner)]));
  }

  private list(list: unknown[], place: Place | undefined, scope: Scope): void {
    const words = !place?.verdict && isByName(scope) && list.length > 1 ? secretWords(list, this.names) : undefined;
    for (let position = 0; position < list.length; position++) {
      const item = list[position];
      const credentials = words?.get(position);
      const isSecret = (credentials || place?.verdict === 'secret') && !isContainer(item) && !tellsNothing(item);
      if (isSecret && this.texts) this.secrets.addCredentials(credentials ?? []);
      const replacement = isSecret ? REDACTED : this.value(item, place, scope);
      if (replacement === item) continue;
      list[position] = replacement;
      this.changes++;
    }
  }

  private readonly note = (text: string): Span[] => {
    this.texts?.push(text);
    return [];
  };

  private spansIn(text: string, place: Place | undefined, scope: Scope, byName = isByName(scope)): Span[] {
    const isExempt = place?.verdict === 'exempt';
    const find = this.texts ? this.note : (inner: string): Span[] => this.secrets.copiesIn(inner, scope === 'own');
    const copiesIn = isExempt || scope === 'identity' ? undefined : find;
    return secretsIn(text, { names: this.names, byName: byName && !isExempt, copiesIn });
  }

  private text(text: string, place: Place | undefined, scope: Scope): string {
    // Too short for a copy, or for a name and a value.
    if (text.length < 4) return text;
    if (this.texts && (!isSuspect(text) || this.clean.has(text))) {
      if (scope !== 'identity') this.texts.push(text);
      return text;
    }
    const json = jsonIn(text);
    if (json) return this.jsonText(text, json, place, scope);
    const met = this.texts?.length ?? 0;
    const spans = this.spansIn(text, place, scope);
    if (spans.length === 0) {
      // Noted once, it was searched by every rule and holds nothing encoded.
      if (this.texts?.length === met + 1 && isByName(scope) && text.length < MAX_REMEMBERED_LENGTH) this.remember(text);
      return text;
    }
    if (!this.texts) return scope === 'ordinary' ? hideSpans(text, spans) : REDACTED;
    this.holdsSecretText = true;
    for (const { credentials } of spans) this.secrets.addCredentials(credentials);
    return text;
  }

  private remember(text: string): void {
    this.cleanCharacters += text.length;
    if (this.cleanCharacters > MAX_REMEMBERED_CHARACTERS) {
      this.clean.clear();
      this.cleanCharacters = 0;
    }
    this.clean.add(text);
  }

  /** Text without a secret keeps its spelling. */
  private jsonText(text: string, json: object | 'too-large', place: Place | undefined, scope: Scope): string {
    if (json === 'too-large' || this.textNesting >= MAX_TEXT_NESTING) return REDACTED;
    if (this.texts) this.texts.push(text);
    else if (isByName(scope) && place?.verdict !== 'exempt' && this.secrets.isCopy(text)) return REDACTED;
    const before = this.changes;
    this.textNesting++;
    this.value(json, place, scope);
    this.textNesting--;
    if (this.changes === before) return text;
    this.holdsSecretText = true;
    return this.texts ? text : stringifyExact(json);
  }
}
