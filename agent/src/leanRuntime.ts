import { setFlagsFromString } from 'node:v8';

// The agent mostly waits, on every machine of a fleet. Without the optimising compiler and a growing young generation
// it holds about 20 MiB less, and a command takes no longer. They are set here so that they hold however it is started.
setFlagsFromString('--no-opt');
setFlagsFromString('--no-maglev');
setFlagsFromString('--semi-space-growth-factor=1');
setFlagsFromString('--optimize-for-size');
// Otherwise a function gathers no type feedback in its first calls, and an agent's first commands all run slowly.
setFlagsFromString('--no-lazy-feedback-allocation');
