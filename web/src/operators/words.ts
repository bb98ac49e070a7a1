import { defineWords } from '../i18n/defineWords.ts';

export const words = defineWords({
  operator: ['Operator', 'Оператор'],
  invite: ['Invite', 'Пригласить'],
  inviteAdvice: [
    (email: string) => `Send this link to ${email}. It works once.`,
    (email: string) => `Отправьте эту ссылку на ${email}. Она сработает один раз.`,
  ],
  role: ['Role', 'Роль'],
  categories: ['Approval categories', 'Апрув: категории'],
  anything: ['can approve anything', 'может подтверждать всё'],
  nothing: ['cannot approve', 'не может подтверждать'],
  chooseCategories: [
    'Tick at least one category, or the box for anything.',
    'Отметьте хотя бы одну категорию или разрешите подтверждать всё.',
  ],
  you: ['you', 'вы'],
  deactivated: ['deactivated', 'деактивирован'],
  deactivate: ['Deactivate', 'Деактивировать'],
  reactivate: ['Reactivate', 'Активировать'],
  deactivateConsequence: [
    'Their sessions, API keys, invitations and unspent approvals are revoked at once. What they did stays in the audit log.',
    'Сессии, API-ключи, приглашения и неиспользованные подтверждения будут сразу отозваны. Записи в аудите останутся.',
  ],
  schedulesStay: [
    (names: string) => `Their schedules keep running: ${names}. You can pause or delete them in the settings.`,
    (names: string) =>
      `Расписания этого человека продолжат работать: ${names}. Остановить или удалить их можно в настройках.`,
  ],
  resetPassword: ['Reset the password', 'Сбросить пароль'],
  resetHint: [
    (email: string) =>
      `This makes a one-time link with which ${email} chooses a new password. The old password and its sessions end at once.`,
    (email: string) =>
      `Будет создана одноразовая ссылка, по которой ${email} задаст новый пароль. Старый пароль и сеансы перестанут действовать сразу.`,
  ],
  invitations: ['Open invitations', 'Открытые приглашения'],
  revokeInvitation: ['Its link stops working.', 'Ссылка перестанет работать.'],
});

export const roleHints = defineWords({
  ROLE_OWNER: ['Approves anything, and alone loosens the policy.', 'Подтверждает всё; только он ослабляет политику.'],
  ROLE_ADMIN: ['Also manages people, machines and settings.', 'Ещё и управляет людьми, машинами и настройками.'],
  ROLE_OPERATOR: ['Posts, runs commands and decides cards.', 'Пишет, выполняет команды и решает по карточкам.'],
  ROLE_VIEWER: ['Only reads.', 'Только читает.'],
});
