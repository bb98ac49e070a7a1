import { TextInput, type TextInputProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { common } from '../i18n/common.ts';
import { words } from './words.ts';

export function NewPasswordInput(props: TextInputProps): ReactNode {
  return (
    <TextInput
      label={common.password}
      description={words.passwordRule}
      type="password"
      autoComplete="new-password"
      minLength={8}
      required
      {...props}
    />
  );
}
