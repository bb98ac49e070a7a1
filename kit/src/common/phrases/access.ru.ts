import type { Translation } from '@nythronix/policy/phrase';
import type { ACCESS } from './access.ts';

export const ACCESS_RU: Translation<typeof ACCESS> = {
  'request.invalid/machine_or_selector': 'Укажите либо машину, либо метки, но не то и другое сразу.',
  'account.ambiguous': 'Почта {email} указана у нескольких аккаунтов. Вместо неё задайте id нужного: {accounts}.',
  'auth.invalid/deactivated': 'Вас деактивировали в организации «{organization}». Обратитесь к её администратору.',
  'auth.wrong_password/invited':
    'С этой почтой уже есть аккаунт, и пароль к нему не подошёл. Если аккаунт не ваш, создайте отдельный.',
};
