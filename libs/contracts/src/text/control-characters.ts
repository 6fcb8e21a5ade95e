/**
 * The contents of a character class. `\p{Cc}` is equivalent, but some readers of the OpenAPI document, such as
 * Python's, do not support it.
 */
export const CONTROL_CHARACTERS = String.raw`\x00-\x1f\x7f-\x9f`;

export const NO_CONTROL_CHARACTERS = new RegExp(`^[^${CONTROL_CHARACTERS}]*$`);
