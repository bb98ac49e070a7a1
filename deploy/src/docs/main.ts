import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { CONFIGURATION_PAGE, configurationPage } from './configurationPage.ts';

await mkdir(dirname(CONFIGURATION_PAGE), { recursive: true });
await writeFile(CONFIGURATION_PAGE, await configurationPage());
