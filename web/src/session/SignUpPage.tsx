'use client';

import { Anchor, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { common } from '../i18n/common.ts';
import { Form } from '../ui/Form.tsx';
import { Doorway } from './Doorway.tsx';
import { NewPasswordInput } from './NewPasswordInput.tsx';
import { enterNewSession } from './sessionChange.ts';
import { words } from './words.ts';

export function SignUpPage(): ReactNode {
  const form = useForm({ initialValues: { organizationName: '', name: '', email: '', password: '' } });

  async function signUp(requestId: string): Promise<void> {
    await api.session.signUp({ requestId, ...form.values });
    await enterNewSession();
  }

  return (
    <Doorway title={words.signUpTitle}>
      <Form submitLabel={words.signUp} submit={signUp} isWide>
        <TextInput label={words.organization} autoFocus required {...form.getInputProps('organizationName')} />
        <TextInput label={words.yourName} autoComplete="name" {...form.getInputProps('name')} />
        <TextInput
          label={common.email}
          type="email"
          autoComplete="username"
          required
          {...form.getInputProps('email')}
        />
        <NewPasswordInput {...form.getInputProps('password')} />
      </Form>
      <Anchor component={Link} href="/sign-in/" size="sm" ta="center">
        {words.haveAccount}
      </Anchor>
    </Doorway>
  );
}
