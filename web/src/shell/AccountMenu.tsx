import { Menu, UnstyledButton, useMantineColorScheme } from '@mantine/core';
import { Check, ChevronsUpDown, LogOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { useAction } from '../api/useAction.ts';
import { language, switchLanguage } from '../i18n/language.ts';
import { nameOf, useSelf } from '../session/self.ts';
import { enterNewSession } from '../session/sessionChange.ts';
import { Avatar } from '../ui/Avatar.tsx';
import classes from './shell.module.css';
import { words } from './words.ts';

const THEMES = ['auto', 'light', 'dark'] as const;
const LANGUAGES = [
  { code: 'en', name: 'English' },
  { code: 'ru', name: 'Русский' },
] as const;

export function AccountMenu(): ReactNode {
  const { operator } = useSelf();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  const signOut = useAction(async () => {
    await api.session.signOut({});
    sessionStorage.clear();
    await enterNewSession('/sign-in/');
  });
  const tick = <Check size={14} />;
  return (
    <Menu position="top-start" width={220}>
      <Menu.Target>
        <UnstyledButton className={classes.link} title={words.account}>
          <Avatar name={nameOf(operator)} size={20} />
          <span className={classes.label}>{nameOf(operator)}</span>
          <ChevronsUpDown size={14} />
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>{words.theme}</Menu.Label>
        {THEMES.map((theme) => (
          <Menu.Item key={theme} rightSection={theme === colorScheme && tick} onClick={() => setColorScheme(theme)}>
            {words[theme]}
          </Menu.Item>
        ))}
        <Menu.Label>{words.language}</Menu.Label>
        {LANGUAGES.map(({ code, name }) => (
          <Menu.Item
            key={code}
            lang={code}
            rightSection={code === language && tick}
            onClick={() => switchLanguage(code)}
          >
            {name}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item leftSection={<LogOut size={14} />} onClick={() => signOut.mutate()}>
          {words.signOut}
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
