const MAX_WORDS = 64;
const MAX_PATTERN_LENGTH = 512;
const INNERMOST_GROUP = /\{([^{}]*)\}/g;

/**
 * Expands `{a,b}` and `{1..3}` in a glob pattern. Gives up, with undefined, on the forms where bash has quirks
 * (nested or unbalanced braces, steps, padding, an empty result) and on an expansion that is too large.
 */
export function expandBraces(pattern: string): string[] | undefined {
  // The mask keeps every position, and hides escaped characters.
  const mask = pattern.replace(/\\[^]/g, '__');
  const inside = mask.includes('{') ? mask.slice(mask.indexOf('{'), mask.lastIndexOf('}') + 1) : '';
  if (!/,|\.\./.test(inside)) return [pattern];
  if (pattern.length > MAX_PATTERN_LENGTH || /[{}]/.test(mask.replace(/\{[^{}]+\}/g, ''))) return undefined;

  let words = [''];
  let position = 0;
  for (const group of mask.matchAll(INNERMOST_GROUP)) {
    const end = group.index + group[0].length;
    const choices = choicesOf(pattern.slice(group.index + 1, end - 1));
    if (!choices || words.length * choices.length > MAX_WORDS) return undefined;
    const before = pattern.slice(position, group.index);
    words = words.flatMap((word) => choices.map((choice) => word + before + choice));
    position = end;
  }
  words = words.map((word) => word + pattern.slice(position));
  return words.includes('') ? undefined : words;
}

function choicesOf(body: string): string[] | undefined {
  if (body.includes('\\')) return undefined;
  if (body.includes(',')) return body.split(',');
  const [, from, to] = /^(0|[1-9]\d{0,5}|[a-z])\.\.(0|[1-9]\d{0,5}|[a-z])$/.exec(body) ?? [];
  if (!from || !to || /\d/.test(from) !== /\d/.test(to)) return undefined;
  const radix = /\d/.test(from) ? 10 : 36;
  const first = parseInt(from, radix);
  const length = parseInt(to, radix) - first + 1;
  if (length < 1 || length > MAX_WORDS) return undefined;
  return Array.from({ length }, (_, offset) => (first + offset).toString(radix));
}
