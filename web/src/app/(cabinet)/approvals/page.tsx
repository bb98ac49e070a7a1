export { ApprovalsPage as default } from '../../../approvals/ApprovalsPage.tsx';
