/** Why a document cannot be read. The message says where, and never quotes the content, which may be secret. */
export class Unreadable extends Error {
  override readonly name: string = 'Unreadable';
}

/** It may be sound, but it is too deep or too large. */
export class PastLimit extends Unreadable {}
