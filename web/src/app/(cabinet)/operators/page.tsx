export { OperatorsPage as default } from '../../../operators/OperatorsPage.tsx';
