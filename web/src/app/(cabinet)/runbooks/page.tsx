export { RunbooksPage as default } from '../../../runbooks/RunbooksPage.tsx';
