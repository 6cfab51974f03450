// The calls of Terraform's plugin protocol 6. Field numbers are those of its tfplugin6.proto.
import { kindOfType } from '../../core/model/carriers.js';
import type { Kind } from '../../core/model/declaration.js';
import { quoteInexactNumbers } from '../../core/model/exact-numbers.js';
import { isObject } from '../../core/model/values.js';
import { Refusal, type Diagnostic } from './diagnostics.js';
import { fromPair, toPair } from './dynamic.js';
import type { Method } from './grpc.js';
import { apply, importById, move, plan, upgrade, validate, type Attributes } from './lifecycle.js';
import { encodeMessage, Message } from './protobuf.js';
import { providerSchema } from './schema.js';
import { decodeValue, encodeValue } from './values.js';

const SEVERITY_ERROR = 1;
const NOTHING = encodeMessage({});

function kindOf(type: string): Kind {
  const kind = kindOfType(type);
  if (!kind) throw new Error(`${type} is not a resource type of this provider`);
  return kind;
}

/** A DynamicValue. It is null before a resource is created and after it is destroyed. */
function readAttributes(dynamicValue: Message): Attributes | undefined {
  const value = decodeValue(dynamicValue.bytes(1));
  return isObject(value) ? { ...value, vars: fromPair(value.vars) } : undefined;
}

function writeAttributes(attributes: Attributes | undefined): Uint8Array {
  return encodeMessage({ 1: encodeValue(attributes && { ...attributes, vars: toPair(attributes.vars) }) });
}

function readRawState(rawState: Message): Attributes {
  return JSON.parse(quoteInexactNumbers(rawState.text(1))) as Attributes;
}

function writeDiagnostic({ summary, detail, path }: Diagnostic): Uint8Array {
  const steps = path?.map((step, depth) => {
    if (depth === 0) return encodeMessage({ 1: step });
    return encodeMessage(typeof step === 'string' ? { 2: step } : { 3: step });
  });
  return encodeMessage({ 1: SEVERITY_ERROR, 2: summary, 3: detail, 4: steps ? encodeMessage({ 1: steps }) : [] });
}

function validateResourceConfig(request: Message): Uint8Array {
  validate(kindOf(request.text(1)), readAttributes(request.message(2)) ?? {});
  return NOTHING;
}

function upgradeResourceState(request: Message): Uint8Array {
  return encodeMessage({ 1: writeAttributes(upgrade(kindOf(request.text(1)), readRawState(request.message(3)))) });
}

function readResource(request: Message): Uint8Array {
  const currentState = request.bytes(2);
  return encodeMessage({ 1: currentState });
}

function planResourceChange(request: Message): Uint8Array {
  const prior = readAttributes(request.message(2));
  const proposed = readAttributes(request.message(3));
  return encodeMessage({ 1: writeAttributes(proposed && plan(kindOf(request.text(1)), prior, proposed)) });
}

function applyResourceChange(request: Message): Uint8Array {
  const planned = readAttributes(request.message(3));
  return encodeMessage({ 1: writeAttributes(planned && apply(kindOf(request.text(1)), planned)) });
}

function importResourceState(request: Message): Uint8Array {
  const [type, id] = [request.text(1), request.text(2)];
  return encodeMessage({ 1: encodeMessage({ 1: type, 2: writeAttributes(importById(kindOf(type), id)) }) });
}

function moveResourceState(request: Message): Uint8Array {
  const [sourceType, targetType] = [request.text(2), request.text(5)];
  const moved = move(kindOf(targetType), sourceType, readRawState(request.message(4)));
  return encodeMessage({ 1: writeAttributes(moved) });
}

/** Each kind of response has its diagnostics in a field of its own. */
function refusable(call: (request: Message) => Uint8Array, diagnosticsField: number): Method {
  return (request) => {
    try {
      return call(new Message(request));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return encodeMessage({ [diagnosticsField]: error.diagnostics.map(writeDiagnostic) });
    }
  };
}

export const PROVIDER_METHODS = {
  '/tfplugin6.Provider/GetProviderSchema': providerSchema,
  '/tfplugin6.Provider/ValidateProviderConfig': () => NOTHING,
  '/tfplugin6.Provider/ConfigureProvider': () => NOTHING,
  '/tfplugin6.Provider/StopProvider': () => NOTHING,
  '/tfplugin6.Provider/ValidateResourceConfig': refusable(validateResourceConfig, 1),
  '/tfplugin6.Provider/UpgradeResourceState': refusable(upgradeResourceState, 2),
  '/tfplugin6.Provider/ReadResource': refusable(readResource, 2),
  '/tfplugin6.Provider/PlanResourceChange': refusable(planResourceChange, 4),
  '/tfplugin6.Provider/ApplyResourceChange': refusable(applyResourceChange, 3),
  '/tfplugin6.Provider/ImportResourceState': refusable(importResourceState, 2),
  '/tfplugin6.Provider/MoveResourceState': refusable(moveResourceState, 2),
} satisfies Record<string, Method>;
