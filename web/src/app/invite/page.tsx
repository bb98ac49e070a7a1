export { InvitationPage as default } from '../../session/InvitationPage.tsx';
