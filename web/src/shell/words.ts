import { defineWords } from '../i18n/defineWords.ts';

export const words = defineWords({
  sections: ['Sections', 'Разделы'],
  channels: ['Channels', 'Каналы'],
  archived: ['Archived', 'Архив'],
  search: ['Search', 'Поиск'],
  skipToContent: ['Skip to the content', 'Перейти к содержимому'],
  offline: ['You are offline. Reconnecting…', 'Нет связи с сервером. Переподключаемся…'],
  unread: [(count: string) => `unread: ${count}`, (count: string) => `непрочитанных: ${count}`],
  waiting: [(count: string) => `waiting cards: ${count}`, (count: string) => `ждут решения: ${count}`],
  organizations: ['Organizations', 'Организации'],
  newOrganization: ['New organization', 'Новая организация'],
  theme: ['Theme', 'Тема'],
  auto: ['As the system', 'Как в системе'],
  light: ['Light', 'Светлая'],
  dark: ['Dark', 'Тёмная'],
  language: ['Language', 'Язык'],
  account: ['Account menu', 'Меню аккаунта'],
  signOut: ['Sign out', 'Выйти'],
  notFound: ['There is no such page', 'Такой страницы нет'],
  crashed: ['This page failed', 'Страница не открылась'],
  toChat: ['Go to the chat', 'Перейти в чат'],
});
