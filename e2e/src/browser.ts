import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { atEndOfFile, atEndOfRun } from './cleanups.ts';
import { eventually } from './eventually.ts';
import type { TestMesh } from './TestMesh.ts';
import { testProgram } from './testPrograms.ts';

const WAIT_MS = 90_000;

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

export interface VisitOptions extends BrowserContextOptions {
  /** Default: the chat. */
  path?: string;
}

let browser: Promise<Browser> | undefined;

async function launch(): Promise<Browser> {
  const { path, env } = await testProgram('chromium-headless-shell');
  const launched = await chromium.launch({ executablePath: path, env: { ...process.env, ...env } });
  atEndOfRun(() => launched.close());
  return launched;
}

/**
 * Opens an address in a fresh profile of Chromium, which closes with the test file. That file then fails if a page
 * threw, broke the content security policy or reached beyond loopback.
 */
export async function openPage(url: string, options: BrowserContextOptions = {}): Promise<Page> {
  const defaults = { locale: 'en-GB', viewport: { width: 1280, height: 800 }, reducedMotion: 'reduce' } as const;
  const context = await (await (browser ??= launch())).newContext({ ...defaults, ...options });
  context.setDefaultTimeout(WAIT_MS);
  const faults: string[] = [];
  context.on('weberror', (failure) => faults.push(failure.error().stack ?? failure.error().message));
  context.on('console', (line) => line.text().includes('Content Security Policy') && faults.push(line.text()));
  context.on('request', (request) => {
    if (!/^(blob:|data:|https?:\/\/(127\.0\.0\.1|localhost):)/.test(request.url())) faults.push(request.url());
  });
  atEndOfFile(async () => {
    await context.close();
    if (faults.length > 0) throw new Error(`The browser saw:\n${faults.join('\n')}`);
  });
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

/** The cabinet with the operator's own session. The mesh needs `{ web: true }`; `{ locale: 'ru' }` gives Russian. */
export function openCabinet(mesh: TestMesh, operator: { token: string }, visit: VisitOptions = {}): Promise<Page> {
  const { path = '/', ...options } = visit;
  const { hostname, port } = new URL(mesh.url);
  const cookie = { name: `nyx_session_${port}`, value: operator.token, domain: hostname, path: '/', expires: -1 };
  const cookies = [{ ...cookie, httpOnly: true, secure: false, sameSite: 'Strict' as const }];
  return openPage(mesh.url + path, { storageState: { cookies, origins: [] }, ...options });
}

/** Fills in the English sign-in page, and waits until the cabinet has opened. */
export async function signIn(page: Page, { email, password }: { email: string; password: string }): Promise<void> {
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill(password);
  await button(page, 'Sign in').click();
  await page.locator('#content').waitFor();
}

export function button(scope: Page | Locator, name: string): Locator {
  return scope.getByRole('button', { name, exact: true });
}

/** Posts in the open channel, in either language. */
export async function say(page: Page, text: string): Promise<void> {
  const composer = page.getByRole('textbox', { name: /^(Message|Сообщение)$/ });
  await composer.fill(text);
  await composer.press('Enter');
}

export function timeline(page: Page): Locator {
  return page.getByRole('log').first();
}

/** The card that holds this text. */
export function card(page: Page, text: string): Locator {
  return page.getByRole('article').filter({ hasText: text });
}

/** The table's row that holds this text. */
export function row(page: Page, text: string): Locator {
  return page.getByRole('row').filter({ hasText: text });
}

/** Follows a link of the sidebar. */
export async function goTo(page: Page, name: string): Promise<void> {
  await page.getByRole('navigation').getByRole('link').filter({ hasText: name }).click();
  await page.getByRole('heading', { level: 1, name }).waitFor();
}

/** Waits until the text is shown. */
export function sees(scope: Page | Locator, text: string | RegExp): Promise<void> {
  return scope.getByText(text).filter({ visible: true }).first().waitFor();
}

/** Presses a dialog's button, and waits until the dialog has closed. */
export async function submit(page: Page, name: string): Promise<void> {
  await button(page.getByRole('dialog'), name).click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

export async function pick(menu: Locator, item: string): Promise<void> {
  await menu.click();
  await menu.page().getByRole('menuitem', { name: item, exact: true }).click();
}

/** Waits until the page has drawn all that it was fetching. */
export async function settled(page: Page): Promise<void> {
  // On a phone, a thread covers the channel's heading with its own.
  await page.locator('h1:visible, h2:visible').first().waitFor();
  await eventually(async () => (await page.locator('[role=status][aria-busy]').count()) === 0);
  await page.evaluate('document.fonts.ready.then(() => {})');
}
