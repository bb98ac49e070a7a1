export { MachinesPage as default } from '../../../machines/MachinesPage.tsx';
