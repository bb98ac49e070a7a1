import type { Citation } from '@nythronix/proto/chat';
import { oneLine } from './text.ts';

/** The lines that follow a worker's words, each with the id that `nyx execution show` takes. */
export function citationsText(citations: Citation[]): string {
  const lines = citations.map(({ machineName, command, line, quote, executionId }, index) => {
    const place = `${line ? `, line ${line}` : ''}${quote && `: ${quote}`}`;
    return `\n  [${index + 1}] ${oneLine(`${machineName} $ ${command}${place}`)} (${executionId})`;
  });
  return lines.join('');
}
