/** What ends a line in JavaScript, and so for ESLint. */
export const LINE_BREAKS = /\r\n|[\r\n\u2028\u2029]/g
