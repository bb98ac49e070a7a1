/** Looks up a name that came from the server, which may be newer than this page. */
export function wordFor<Word>(words: Record<string, Word>, name: string): Word | undefined {
  return Object.hasOwn(words, name) ? words[name] : undefined;
}
