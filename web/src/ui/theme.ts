import { createTheme } from '@mantine/core';
import { common } from '../i18n/common.ts';

const closeButtonProps = { 'aria-label': common.close };

export const theme = createTheme({
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  fontFamilyMonospace: "'JetBrains Mono Variable', ui-monospace, monospace",
  fontSizes: { xs: '0.75rem', sm: '0.8125rem', md: '0.875rem', lg: '1rem', xl: '1.25rem' },
  headings: { fontWeight: '600' },
  defaultRadius: 6,
  cursorType: 'pointer',
  respectReducedMotion: true,
  primaryColor: 'iris',
  primaryShade: 6,
  black: '#1b1c22',
  colors: {
    iris: [
      '#f0f1ff',
      '#e0e2fb',
      '#c3c6f6',
      '#a5a9f2',
      '#878ceb',
      '#6a70e0',
      '#5157d4',
      '#444ac0',
      '#393ea3',
      '#2d3182',
    ],
    dark: [
      '#e6e7ec',
      '#c2c4cd',
      '#9b9eab',
      '#80838f',
      '#34363f',
      '#292a32',
      '#1f2027',
      '#17181d',
      '#111216',
      '#0b0c0f',
    ],
  },
  components: {
    Button: { defaultProps: { fw: 500 } },
    ActionIcon: { defaultProps: { variant: 'subtle', color: 'gray' } },
    InputWrapper: { defaultProps: { inputWrapperOrder: ['label', 'input', 'description', 'error'] } },
    Menu: { defaultProps: { shadow: 'md', position: 'bottom-end', withInitialFocusPlaceholder: false } },
    Modal: { defaultProps: { closeButtonProps, radius: 12, padding: 'lg', overlayProps: { backgroundOpacity: 0.4 } } },
    Drawer: { defaultProps: { closeButtonProps, padding: 'lg', overlayProps: { backgroundOpacity: 0.3 } } },
    Tooltip: { defaultProps: { openDelay: 300, fz: 'xs' } },
  },
});
