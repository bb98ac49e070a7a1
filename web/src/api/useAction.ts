import { notifications } from '@mantine/notifications';
import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { common } from '../i18n/common.ts';
import { errorText } from './errorText.ts';
import { queryClient } from './queryClient.ts';

interface ActionOptions<Result> {
  onSuccess?: (result: Result) => void;
  /** The caller shows the failure in place, so no toast is needed. */
  showsError?: boolean;
}

/** A change on the server. Whatever is on the screen is fetched again afterwards, whether it worked or not. */
export function useAction<Result, Input = void>(
  change: (input: Input) => Promise<Result>,
  { onSuccess, showsError }: ActionOptions<Result> = {},
): UseMutationResult<Result, Error, Input> {
  return useMutation({
    mutationFn: change,
    onSuccess: async (result) => {
      await queryClient.invalidateQueries();
      onSuccess?.(result);
    },
    onError: (error) => {
      if (!showsError) toastError(error);
      void queryClient.invalidateQueries();
    },
  });
}

export function toastError(error: unknown): void {
  notifications.show({ color: 'red', message: errorText(error), closeButtonProps: { 'aria-label': common.close } });
}

export function toastSaved(): void {
  toastDone(common.saved);
}

export function toastDone(message: string): void {
  notifications.show({ color: 'teal', message, withCloseButton: false, autoClose: 2500 });
}
