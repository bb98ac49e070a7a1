export { OverviewPage as default } from '../../../threads/OverviewPage.tsx';
