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
    (organization: string) => `You already have an account. Give its password to join ${organization}.`,
    (organization: string) => `У вас уже есть аккаунт. Введите его пароль, чтобы войти в «${organization}».`,
  ],
  noCode: [
    'This link has no code. Open the whole link that you were sent.',
    'В ссылке нет кода. Откройте присланную ссылку целиком.',
  ],
  continue: ['Continue', 'Продолжить'],
});
