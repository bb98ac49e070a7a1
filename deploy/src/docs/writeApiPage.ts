import { writeFile } from 'node:fs/promises';
import { API_PAGE, apiPage } from './apiPage.ts';

await writeFile(API_PAGE, await apiPage());
