// How values are typed into a form's text fields.

/** One entry a line. */
export const AS_LINES = {
  format: (entries: string[]): string => entries.join('\n'),
  parse: (text: string): string[] =>
    text
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean),
};

/** Entries between commas or spaces. */
export const AS_WORDS = {
  format: (entries: string[]): string => entries.join(', '),
  parse: (text: string): string[] => text.split(/[\s,]+/).filter(Boolean),
};

/** Spaces may group the digits, and a comma may stand for the point. Zero is shown as nothing. */
export const AS_NUMBER = {
  format: (value: number): string => (value ? String(value) : ''),
  parse(text: string): number {
    const plain = text.replace(/\s/g, '');
    // In 1,000 the comma may group the digits instead.
    return /^\d*(\.\d+|,\d{1,2})?$/.test(plain) ? Number(plain.replace(',', '.')) : NaN;
  },
};
