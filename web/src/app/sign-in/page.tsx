export { SignInPage as default } from '../../session/SignInPage.tsx';
