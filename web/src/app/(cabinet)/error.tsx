'use client';

export { CrashPage as default } from '../../shell/CrashPage.tsx';
