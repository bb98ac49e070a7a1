import type { ReadRule } from '../reads/rule.ts';
import { processes } from './processes.ts';
import { search } from './search.ts';
import { systemd } from './systemd.ts';
import { shell } from './shell.ts';
import { textTools } from './textTools.ts';
import { accounts } from './accounts.ts';
import { files } from './files.ts';
import { host } from './host.ts';

export const READ_RULES: ReadRule[] = [
  ...accounts,
  ...processes,
  ...systemd,
  ...files,
  ...host,
  ...search,
  ...shell,
  ...textTools,
];
