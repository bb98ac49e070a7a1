export const WORKERS = {
  'worker.stopped': '{worker} is stopped. Start it under Workers.',
  'worker.offline': '{worker} is offline. Start it, and check again.',
  'worker.no_model': '{worker} has no model. Give the supervisor one.',
  'preset.in_use': '{worker} uses the preset {preset}. Give it another one first.',
  'preset.built_in': 'A built-in preset cannot be changed. Save a copy under another name.',
  'preset.too_many': 'An organization has up to {limit} presets. Delete one first.',
  'worker.stale_epoch': '{worker} is in epoch {epoch} by now. List the workers again.',
  'worker.stopped/no_credential': '{worker} is stopped, and gets no credential until it is started.',
  'worker.daily_cap':
    '{worker} has used {spent} tokens today, and its daily cap is {cap}. The count starts again at 00:00 UTC, and an admin can raise the cap under Workers.',
  'worker.stale_epoch/old_copy': 'The worker has a newer epoch, so this copy must exit.',
  'auth.forbidden/worker_limits': "Only an admin changes a worker's machines or its daily cap. Ask one.",
  'worker.not_found': 'There is no worker "{name}". Check its name.',
  'worker.name_taken': 'There is a worker "{name}" already. Choose another name.',
  'preset.not_found': 'There is no preset "{name}". Check its name.',
  'preset.name_taken': 'There is a preset "{name}" already. Choose another name.',
} as const;
