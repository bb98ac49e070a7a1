/** The source of a pattern that matches what `quote` gives. */
export const QUOTED = String.raw`'(?:[^']|'\\'')*'`;

export function quote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

export function unquote(quoted: string): string {
  return quoted.slice(1, -1).replaceAll(String.raw`'\''`, "'");
}
