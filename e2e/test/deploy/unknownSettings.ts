import { configurationPage } from '@nythronix/deploy/docs/configurationPage';

let page: Promise<string> | undefined;

/** Those of the names that no process reads. */
export async function unknownSettings(names: string[]) {
  const rows = (await (page ??= configurationPage())).matchAll(/^\| `(\w+)`/gm);
  const known = [...rows].flatMap(([, name]) => [name, `${name}_FILE`]);
  return names.filter((name) => !known.includes(name));
}
