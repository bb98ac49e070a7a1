export { SignUpPage as default } from '../../session/SignUpPage.tsx';
