/** New text that cannot be used. The message is for the model, and says what to do instead. */
export class Unusable extends Error {
  /** `key` is the line of a packet that would allow it, such as `remove: a.py#old`. */
  constructor(message: string, readonly key?: string) {
    super(message);
  }
}

export const allowedBy = (key: string): string => `If that is meant, the packet needs \`${key}\`.`;
