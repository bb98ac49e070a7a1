export { WorkersPage as default } from '../../../workers/WorkersPage.tsx';
