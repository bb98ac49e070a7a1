import { configurationPage } from '@nythronix/deploy/docs/configurationPage';

let page: Promise<string> | undefined;

/** The name of every setting that some process reads, in both of its spellings. */
export async function documentedSettings() {
  const rows = (await (page ??= configurationPage())).matchAll(/^\| `(\w+)`/gm);
  return [...rows].flatMap(([, name]) => [name, `${name}_FILE`]);
}
