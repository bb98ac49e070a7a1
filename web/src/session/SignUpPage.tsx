'use client';

import { Anchor, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { signInOptionsQuery } from '../api/queries.ts';
import { common } from '../i18n/common.ts';
import { Callout } from '../ui/Callout.tsx';
import { Form } from '../ui/Form.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Doorway } from './Doorway.tsx';
import { NewPasswordInput } from './NewPasswordInput.tsx';
import { enterNewSession } from './sessionChange.ts';
import { words } from './words.ts';

export function SignUpPage(): ReactNode {
  const options = useQuery(signInOptionsQuery);
  return (
    <Doorway title={words.signUpTitle}>
      <Loaded query={options}>
        {({ signUp }) => (signUp ? <SignUpForm /> : <Callout>{words.signUpClosed}</Callout>)}
      </Loaded>
      <Anchor component={Link} href="/sign-in/" size="sm" ta="center">
        {words.haveAccount}
      </Anchor>
    </Doorway>
  );
}

function SignUpForm(): ReactNode {
  const form = useForm({ initialValues: { organizationName: '', name: '', email: '', password: '' } });

  async function signUp(requestId: string): Promise<void> {
    await api.session.signUp({ requestId, ...form.values });
    await enterNewSession();
  }

  return (
    <Form submitLabel={words.signUp} submit={signUp} isWide>
      <TextInput label={words.organization} autoFocus required {...form.getInputProps('organizationName')} />
      <TextInput label={words.yourName} autoComplete="name" {...form.getInputProps('name')} />
      <TextInput label={common.email} type="email" autoComplete="username" required {...form.getInputProps('email')} />
      <NewPasswordInput {...form.getInputProps('password')} />
    </Form>
  );
}
