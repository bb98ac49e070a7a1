import { defineWords } from '../i18n/defineWords.ts';

export const words = defineWords({
  signInTitle: ['Sign in to Nythronix', 'Вход в Nythronix'],
  signIn: ['Sign in', 'Войти'],
  singleSignOn: ['Continue with single sign-on', 'Войти через SSO'],
  askAnAdmin: [
    'No account, or a forgotten password? Ask an admin for a link.',
    'Нет аккаунта или забыли пароль? Попросите ссылку у администратора.',
  ],
  signUpTitle: ['Create an organization', 'Создать организацию'],
  signUp: ['Sign up', 'Зарегистрироваться'],
  haveAccount: ['I already have an account', 'У меня уже есть аккаунт'],
  yourName: ['Your name', 'Ваше имя'],
  organization: ['Organization', 'Организация'],
  passwordRule: ['At least 8 characters.', 'Не короче 8 символов.'],
  invitationTitle: ['Welcome to Nythronix', 'Добро пожаловать в Nythronix'],
  choosePassword: [
    (organization: string) => `Choose a password to enter ${organization || 'the cabinet'}.`,
    (organization: string) => `Задайте пароль, чтобы войти${organization && ` в «${organization}»`}.`,
  ],
  givePassword: [
    (organization: string) => `This email has an account. Give its password to join ${organization}.`,
    (organization: string) => `С этой почтой уже есть аккаунт. Введите его пароль, чтобы войти в «${organization}».`,
  ],
  notMyAccount: ['That account is not mine: make a separate one', 'Это не мой аккаунт: создать отдельный'],
  signUpClosed: [
    'People join this server by invitation. Ask an admin for a link.',
    'На этот сервер попадают по приглашению. Попросите ссылку у администратора.',
  ],
  mayBeElsewhere: ['It may be in another of your organizations.', 'Возможно, это в другой вашей организации.'],
  openIn: [(name: string) => `Open in ${name}`, (name: string) => `Открыть в «${name}»`],
  noCode: [
    'This link has no code. Open the whole link that you were sent.',
    'В ссылке нет кода. Откройте присланную ссылку целиком.',
  ],
  continue: ['Continue', 'Продолжить'],
});

/** Why someone was sent to the sign-in page. The code comes in the address, so only these are shown. */
export const refusalWords = defineWords({
  'sso.not_set_up': ['Single sign-on is not set up for this organization.', 'В этой организации SSO не настроен.'],
  'sso.expired': ['The sign-in took too long. Start it again.', 'Вход занял слишком много времени. Начните заново.'],
  'sso.provider_failed': [
    "The identity provider did not answer as it should. An admin can find why in the gateway's log.",
    'Провайдер ответил не так, как должен. Причину администратор найдёт в журнале шлюза.',
  ],
  'sso.denied': ['The identity provider refused the sign-in.', 'Провайдер отказал во входе.'],
  'sso.email_unverified': ['The identity provider has not verified your email.', 'Провайдер не подтвердил вашу почту.'],
  'sso.no_group': [
    'None of your groups has access here. Ask an owner.',
    'Ни у одной из ваших групп нет сюда доступа. Обратитесь к владельцу.',
  ],
  'sso.too_many_groups': [
    'You are in too many groups for the identity provider to send. Your access is unchanged. Ask its admin to send only the groups assigned to this application.',
    'У вас слишком много групп, и провайдер их не передал. Ваши права не изменились. Попросите его администратора передавать только группы, назначенные этому приложению.',
  ],
  'sso.not_invited': [
    'Your email needs an invitation to this organization first. Ask an admin.',
    'Для вашей почты сначала нужно приглашение в эту организацию. Обратитесь к администратору.',
  ],
  'sso.other_person': [
    'This email belongs to another account of the identity provider. Ask an owner.',
    'Эта почта привязана к другому аккаунту провайдера. Обратитесь к владельцу.',
  ],
  'session.deactivated': [
    'You were signed out because an admin deactivated you in that organization. If you belong to another, sign in to go on there.',
    'Сеанс завершён: администратор деактивировал вас в этой организации. Если вы состоите в другой, войдите, чтобы продолжить там.',
  ],
  'auth.deactivated': [
    'Your account is deactivated. Ask an admin.',
    'Ваш аккаунт деактивирован. Обратитесь к администратору.',
  ],
});
