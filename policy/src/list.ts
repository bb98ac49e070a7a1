/** Rules write their lists as words in a string, much as a manual's synopsis does. */
export function list(words = ''): string[] {
  return words.split(/\s+/).filter(Boolean);
}
