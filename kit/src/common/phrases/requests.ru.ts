import type { Translation } from '@nythronix/policy/phrase';
import type { REQUESTS } from './requests.ts';

export const REQUESTS_RU: Translation<typeof REQUESTS> = {
  'request.id_reused': 'Этот request_id уже использован для другого запроса. Выберите новый.',
  'service.unavailable/no_answer': 'Сервер не ответил ({details}). Повторите попытку.',
};
