import { queryOptions } from '@tanstack/react-query';
import { api } from '../api/api.ts';
import { listAll } from '../api/queries.ts';

export const runbooksQuery = queryOptions({
  queryKey: ['runbooks'],
  queryFn: () => listAll('runbooks', (page) => api.runbooks.listRunbooks(page)),
});
