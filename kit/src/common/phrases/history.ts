export const HISTORY = {
  'machine.agent_too_old/history':
    'The agent on {machine} is too old to report its metrics or its own records. Upgrade it: run the install script on the machine again.',
  'request.invalid/empty_period': 'The period must begin before it ends, and before now.',
  'request.invalid/metrics_expired': 'An agent keeps metrics for 48 hours, and this period is older.',
  'history.no_answer': 'The agent on {machine} did not finish its answer. Try again, or ask for a shorter period.',
  'history.not_asked':
    "Only approved changes are shown. The machine's own records take the right to run reads: an operator's role, or a key with the exec scope.",
  'history.denied': '{source}: the agent may not read all of this ({detail}). Install it with --inspect to show more.',
  'history.missing': '{source}: the machine keeps no such record ({detail}).',
  'history.policy': '{source}: the policy does not let {detail} read this unasked.',
  'history.failed': '{source}: the read did not succeed ({detail}).',
  'history.too_many': '{source}: there are too many, so those before {detail} are left out.',
  'history.begins': '{source}: nothing is known before {detail}.',
  'history.source.packages': 'Packages',
  'history.source.units': 'Units',
  'history.source.oom': 'OOM kills',
  'history.source.ssh': 'SSH logins',
  'history.source.logins': 'Logins and earlier boots',
  'history.source.files': 'Files under /etc',
  'history.source.journal': 'Units, OOM kills and SSH logins',
  'history.source.changes': 'Approved changes',
  'history.source.records': "Events from the machines' records",
} as const;
