import { language } from './language.ts';

type Phrases = Record<string, readonly [english: unknown, russian: unknown]>;

/** Takes each phrase in English and Russian, so that neither can be forgotten, and keeps the reader's. */
export function defineWords<Given extends Phrases>(phrases: Given): { [Key in keyof Given]: Given[Key][number] } {
  const chosen = Object.entries(phrases).map(([key, pair]) => [key, pair[language === 'ru' ? 1 : 0]]);
  return Object.fromEntries(chosen);
}
