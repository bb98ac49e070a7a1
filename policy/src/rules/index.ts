import type { ReadRule } from '../reads/rule.ts';
import { accounts } from './accounts.ts';
import { certificates } from './certificates.ts';
import { compressed } from './compressed.ts';
import { containers } from './containers.ts';
import { files } from './files.ts';
import { firewalls } from './firewalls.ts';
import { git } from './git.ts';
import { host } from './host.ts';
import { kubernetes } from './kubernetes.ts';
import { network } from './network.ts';
import { packages } from './packages.ts';
import { processes } from './processes.ts';
import { scripted } from './scripted.ts';
import { search } from './search.ts';
import { servers } from './servers.ts';
import { serverTools } from './serverTools.ts';
import { shell } from './shell.ts';
import { storage } from './storage.ts';
import { systemd } from './systemd.ts';
import { textTools } from './textTools.ts';
import { versions } from './versions.ts';
import { connectionProbes } from './connectionProbes.ts';
import { databases } from './databases.ts';
import { dnsProbes } from './dnsProbes.ts';
import { httpProbes } from './httpProbes.ts';

export const READ_RULES: ReadRule[] = [
  accounts,
  certificates,
  compressed,
  connectionProbes,
  containers,
  databases,
  dnsProbes,
  files,
  firewalls,
  git,
  host,
  httpProbes,
  kubernetes,
  network,
  packages,
  processes,
  scripted,
  search,
  servers,
  serverTools,
  shell,
  storage,
  systemd,
  textTools,
  versions,
].flat();
