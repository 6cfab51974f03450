// As much of protobuf as the plugin protocol needs. A nested message is its encoded bytes.
import { PbfReader, PbfWriter } from 'pbf';

const LENGTH_DELIMITED = 2;
const EMPTY = new Uint8Array();

/** The strings, bytes and nested messages of a received message, by field number. An absent one is empty. */
export class Message {
  private readonly fields = new Map<number, Uint8Array>();

  constructor(encoded: Uint8Array) {
    new PbfReader(encoded).readFields((field, fields, reader) => {
      if (reader.type === LENGTH_DELIMITED) fields.set(field, reader.readBytes());
    }, this.fields);
  }

  bytes(field: number): Uint8Array {
    return this.fields.get(field) ?? EMPTY;
  }

  text(field: number): string {
    return Buffer.from(this.bytes(field)).toString();
  }

  message(field: number): Message {
    return new Message(this.bytes(field));
  }
}

type Scalar = string | number | boolean | Uint8Array;

/** Encodes values by field number. An array is a repeated field. */
export function encodeMessage(fields: Record<number, Scalar | Scalar[]>): Uint8Array {
  const writer = new PbfWriter();
  for (const [number, values] of Object.entries(fields)) {
    const field = Number(number);
    for (const value of [values].flat()) {
      if (typeof value === 'string') writer.writeStringField(field, value);
      else if (typeof value === 'object') writer.writeBytesField(field, value);
      else writer.writeVarintField(field, Number(value));
    }
  }
  return writer.finish();
}
