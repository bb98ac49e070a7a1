import type { Environment } from '@nythronix/deploy/mesh/processSpecs';

/** Node is slow to load this machine's CAs, and only a run with a real model can need them. */
export const NO_EXTRA_CAS: Environment = process.env.LITELLM_BASE_URL ? {} : { NODE_EXTRA_CA_CERTS: undefined };

/** How every test mesh differs from the defaults. `startMesh({ env })` overrides these. */
export const TEST_SETTINGS: Environment = {
  ...NO_EXTRA_CAS,
  NYX_POLL_MS: '1000',
};
