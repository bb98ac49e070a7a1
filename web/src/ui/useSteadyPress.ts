import { useDebouncedValue } from '@mantine/hooks';

const SETTLE_MS = 1000;

export interface PressProps {
  onClick?: () => void;
  'aria-disabled'?: true;
  'data-disabled'?: true;
}

/**
 * For a button that turns into its opposite, as Pause does into Resume. For a moment after its meaning has changed it
 * takes no press, since that one was meant for what it said before. It keeps the focus meanwhile.
 */
export function useSteadyPress(meaning: string | boolean): (press: () => void) => PressProps {
  const [settled] = useDebouncedValue(meaning, SETTLE_MS);
  return (press) => (settled === meaning ? { onClick: press } : { 'aria-disabled': true, 'data-disabled': true });
}
