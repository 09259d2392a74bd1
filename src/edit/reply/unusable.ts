/** Code in a reply that cannot be used. The message is for the model, and says what to do instead. */
export class Unusable extends Error {}
