import type { ProcessSpec } from '../processes/ManagedProcess.ts';

export interface ServerPlace {
  /** Each server keeps its files in a folder under this one. */
  folder: string;
  socketFolder: string;
}

export interface PrivateServer {
  url: string;
  spec: ProcessSpec;
}
