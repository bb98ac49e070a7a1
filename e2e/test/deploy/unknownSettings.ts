import { configurationPage } from '@nythronix/deploy/docs/configurationPage';

/** Node's and the network's own, which the configuration page does not list. */
const STANDARD = ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY', 'NODE_EXTRA_CA_CERTS'];

let page: Promise<string> | undefined;

/** Those of the names that no process reads. */
export async function unknownSettings(names: string[]) {
  const rows = (await (page ??= configurationPage())).matchAll(/^\| `(\w+)`/gm);
  const known = [...rows].flatMap(([, name]) => [name, `${name}_FILE`]);
  return names.filter((name) => !known.includes(name) && !STANDARD.includes(name));
}
