// The match patterns that the popup asks permission for, and the background runs scripts on.

export const EVERY_SITE = "*://*/*";

export const patternOf = (host) => `*://${host}/*`;
