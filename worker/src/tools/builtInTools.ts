import { editFile } from './editFile.ts';
import { listMachines } from './listMachines.ts';
import { machineHistory, machineMetrics } from './machineHistory.ts';
import { recall, remember } from './memoryTools.ts';
import { readOutput } from './readOutput.ts';
import { runCommand } from './runCommand.ts';
import type { Tool } from './tool.ts';
import { withdrawCard } from './withdrawCard.ts';

export const builtInTools: Tool[] = [
  runCommand,
  editFile,
  readOutput,
  listMachines,
  machineHistory,
  machineMetrics,
  remember,
  recall,
  withdrawCard,
];
