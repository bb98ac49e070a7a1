export const MEMORY = {
  'request.invalid/short_mask': 'Give at least {least} characters: fewer would garble ordinary text.',
  'memory.note_not_found': "There is no note {id}. List the worker's notes.",
  'memory.already_superseded': 'This note was corrected already. Correct the new one.',
  'memory.summary_not_found': 'The worker has no such summary.',
  'memory.stale_rollup': 'The summary changed meanwhile. It will be offered again if it is due.',
  'request.invalid/through_position': 'through_position must be the one that came with the rollup.',
} as const;
