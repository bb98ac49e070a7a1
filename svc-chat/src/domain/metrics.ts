import { Counter, Gauge } from '@nythronix/kit/client/metrics';

export const waitingTasks = new Gauge({
  name: 'nyx_tasks_waiting',
  help: 'Tasks that wait for a worker that is busy, paused, stopped or offline. Every replica reports the whole count.',
});

export const finishedTasks = new Counter({
  name: 'nyx_tasks_finished_total',
  help: 'Tasks that a worker finished, by outcome: done or failed.',
  labelNames: ['outcome'],
});

export const usedTokens = new Counter({
  name: 'nyx_model_tokens_total',
  help: "Tokens of the workers' model calls, by kind: prompt or completion.",
  labelNames: ['kind'],
});
