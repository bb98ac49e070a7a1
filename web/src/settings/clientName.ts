// A user agent also names the browsers and systems that it imitates, so the more particular come first.
const BROWSERS = {
  Edge: /Edg/,
  Opera: /OPR/,
  Yandex: /YaBrowser/,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
};
const SYSTEMS = { iOS: /iPhone|iPad/, Android: /Android/, Windows: /Windows/, macOS: /Mac OS/, Linux: /Linux/ };

/** A browser's user agent as `Chrome · macOS`. Any other client keeps its own name. */
export function clientName(userAgent: string): string {
  const [browser, system] = [BROWSERS, SYSTEMS].map(
    (names) => Object.entries(names).find(([, mark]) => mark.test(userAgent))?.[0],
  );
  return browser && system ? `${browser} · ${system}` : userAgent;
}
