import type { Environment } from '@nythronix/deploy/mesh/processSpecs';

/** What talks only to the test's own servers needs none of this machine's CAs, and Node is slow to load them. */
export const NO_EXTRA_CAS: Environment = { NODE_EXTRA_CA_CERTS: undefined };

/** How every test mesh differs from the defaults. `startMesh({ env })` overrides these. */
export const TEST_SETTINGS: Environment = {
  ...NO_EXTRA_CAS,
  NYX_POLL_MS: '1000',
};
