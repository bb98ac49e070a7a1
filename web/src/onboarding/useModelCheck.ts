import type { Worker } from '@nythronix/proto/chat';
import { useMutation } from '@tanstack/react-query';
import { useEffect } from 'react';
import { api, NO_TIME_LIMIT } from '../api/api.ts';
import { errorText } from '../api/errorText.ts';
import { wordFor } from '../i18n/wordFor.ts';
import { useHasRole } from '../session/self.ts';
import { failureWords } from './words.ts';

export interface ModelCheck {
  state: 'untried' | 'running' | 'passed' | 'failed';
  /** Why it failed. */
  cause?: string;
  repeat: () => void;
}

/** Checks the worker's model once for each start of the worker. It costs tokens, so it is no query, which refetches. */
export function useModelCheck(worker: Worker | undefined): ModelCheck {
  const { mutate, data, error, isIdle, isPending } = useMutation({
    mutationFn: (id: string) => api.diagnosis.checkModel({ worker: id }, NO_TIME_LIMIT),
  });
  const id = useHasRole('ROLE_OPERATOR') ? worker?.id : undefined;
  const epoch = worker?.epoch;
  useEffect(() => {
    if (id) mutate(id);
  }, [id, epoch, mutate]);

  const repeat = (): void => {
    if (id) mutate(id);
  };
  if (!id) return { state: 'untried', repeat };
  if (isIdle || isPending) return { state: 'running', repeat };
  if (error) return { state: 'failed', cause: errorText(error), repeat };
  if (!data.failure) return { state: 'passed', repeat };
  return { state: 'failed', cause: wordFor(failureWords, data.failure.code) ?? data.failure.message, repeat };
}
