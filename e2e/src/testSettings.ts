/** How every test mesh differs from the defaults. `startMesh({ env })` overrides these. */
export const TEST_SETTINGS: Record<string, string> = {
  NYX_POLL_MS: '250',
};
