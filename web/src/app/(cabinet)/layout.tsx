export { Shell as default } from '../../shell/Shell.tsx';
