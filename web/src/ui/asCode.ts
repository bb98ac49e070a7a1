/** For a text area that holds commands or paths. */
export const AS_CODE = {
  classNames: { input: 'mono' },
  spellCheck: false,
  autoCapitalize: 'none',
  autosize: true,
} as const;
