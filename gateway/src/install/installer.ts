import type { HttpRoute } from '../door/httpRoute.ts';
import type { Settings } from '../settings.ts';

export function installRoutes(_settings: Settings): HttpRoute[] {
  return [];
}

export function installLine(settings: Settings, token: string): string {
  return `NYX_SERVER=${settings.NYX_PUBLIC_GRPC_ADDRESS} NYX_ENROL_TOKEN=${token} nythronix-agent`;
}
