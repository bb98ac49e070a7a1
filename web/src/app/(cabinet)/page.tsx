export { ChatPage as default } from '../../chat/ChatPage.tsx';
