import { editFile } from './editFile.ts';
import { listMachines } from './listMachines.ts';
import { machineHistory, machineMetrics } from './machineHistory.ts';
import { recall, remember } from './memoryTools.ts';
import { readOutput } from './readOutput.ts';
import { runbookTool } from './runbookTool.ts';
import { runCommand } from './runCommand.ts';
import { runPlan } from './runPlan.ts';
import type { Tool } from './tool.ts';
import { withdrawCard } from './withdrawCard.ts';

export const builtInTools: Tool[] = [
  runCommand,
  runPlan,
  editFile,
  runbookTool,
  readOutput,
  listMachines,
  machineHistory,
  machineMetrics,
  remember,
  recall,
  withdrawCard,
];
