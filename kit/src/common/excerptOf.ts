const EXCERPT_LENGTH = 800;
const LEAD_IN_LENGTH = 200;
const MAX_PLACES = 2000;

/** A long text is cut to the stretch that holds the most of the query's words. */
export function excerptOf(text: string, query: string): string {
  if (text.length <= EXCERPT_LENGTH) return text;
  const places = placesOf(text, query);
  const wordsFrom = (start: number): number =>
    places.filter((starts) => starts.some((at) => at >= start && at < start + EXCERPT_LENGTH - LEAD_IN_LENGTH)).length;
  // The rarest word that occurs is the most telling one.
  const [candidates = [0]] = places.filter(({ length }) => length > 0).sort((a, b) => a.length - b.length);
  const scores = candidates.map(wordsFrom);
  const best = candidates[scores.indexOf(Math.max(...scores))] ?? 0;

  const start = Math.max(0, Math.min(best - LEAD_IN_LENGTH, text.length - EXCERPT_LENGTH));
  const end = start + EXCERPT_LENGTH;
  const stretch = text.slice(start, end).replaceAll(/\p{Surrogate}/gu, '');
  return `${start > 0 ? '…' : ''}${stretch}${end < text.length ? '…' : ''}`;
}

/** For each word, where the text has it. The last letters of a long word are ignored, as they may be an ending. */
function placesOf(text: string, query: string): number[][] {
  const words = [...new Set(query.match(/[\p{L}\p{N}]+/gu))].slice(0, 32);
  return words.map((word) => {
    const letters = Array.from(word);
    const stem = letters.slice(0, Math.max(4, letters.length - 2)).join('');
    const pattern = new RegExp(
      `(?<![\\p{sc=Latin}\\p{sc=Cyrillic}\\p{N}])${stem.replaceAll(/[её]/giu, '[её]')}`,
      'giu',
    );
    return [...text.matchAll(pattern)].slice(0, MAX_PLACES).map(({ index }) => index);
  });
}
