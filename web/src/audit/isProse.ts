const EXACT_DETAILS = ['command', 'check', 'rollback', 'skill', 'path'];

/** Look-alike characters are marked only in the details that say what ran. */
export function isProse(detailName: string): boolean {
  return !EXACT_DETAILS.includes(detailName);
}
