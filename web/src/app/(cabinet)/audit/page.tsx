export { AuditPage as default } from '../../../audit/AuditPage.tsx';
