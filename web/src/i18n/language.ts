export type Language = 'en' | 'ru';

const STORAGE_KEY = 'nyx.language';

function preferredLanguage(): Language {
  if (typeof window === 'undefined') return 'en';
  const wishes = [localStorage.getItem(STORAGE_KEY), ...navigator.languages.map((tag) => tag.split('-')[0])];
  return wishes.find((wish) => wish === 'en' || wish === 'ru') ?? 'en';
}

/** Fixed for the life of the page, so that words are plain constants. */
export const language: Language = preferredLanguage();

export function switchLanguage(chosen: Language): void {
  localStorage.setItem(STORAGE_KEY, chosen);
  location.reload();
}
