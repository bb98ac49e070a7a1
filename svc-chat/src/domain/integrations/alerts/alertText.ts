// An alert in English, for search, memory, the model and clients that draw no detail.
import type { Alert } from '@nythronix/proto/chat';
import { shortened } from '../../shortened.ts';

const MAX_EXAMPLE_LENGTH = 300;

function titleOf({ name, severity }: Alert): string {
  return severity ? `${name} (${severity})` : name;
}

function labelsText({ labels }: Alert): string {
  return Object.entries(labels)
    .filter(([key]) => key !== 'alertname' && key !== 'severity')
    .map(([key, value]) => `${key}=${value}`)
    .join(', ');
}

export function alertText(alert: Alert): string {
  const { summary, name, annotations, startTime, resolveTime } = alert;
  const lines = resolveTime
    ? [`Alert resolved: ${titleOf(alert)}`, labelsText(alert)]
    : [
        `Alert firing since ${startTime?.toISOString().slice(0, 16)}Z: ${titleOf(alert)}`,
        summary !== name && summary,
        labelsText(alert),
        ...Object.entries(annotations).map(([key, value]) => value !== summary && `${key}: ${value}`),
      ];
  return lines.filter(Boolean).join('\n');
}

export function kindText({ example, count }: { example: Alert; count: number }): string {
  const details = [labelsText(example), example.summary].filter(Boolean).join('; ').replace(/\s+/g, ' ');
  return shortened(`${count} × ${titleOf(example)}${details && `, such as: ${details}`}`, MAX_EXAMPLE_LENGTH);
}
