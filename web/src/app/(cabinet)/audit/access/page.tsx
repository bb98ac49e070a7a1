export { AccessReviewPage as default } from '../../../../audit/AccessReviewPage.tsx';
