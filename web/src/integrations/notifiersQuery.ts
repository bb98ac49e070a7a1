import { queryOptions } from '@tanstack/react-query';
import { api } from '../api/api.ts';
import { listAll } from '../api/queries.ts';

export const notifiersQuery = queryOptions({
  queryKey: ['notifiers'],
  queryFn: () => listAll('notifiers', (page) => api.integrations.listNotifiers(page)),
});
