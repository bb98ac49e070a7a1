export const REQUESTS = {
  'request.id_reused': 'This request_id was used for a different request. Choose a new one.',
  'service.unavailable/no_answer': 'The server did not answer ({details}). Try again.',
} as const;
