import { connectGateway, gatewayAddressOf, type GatewayConnection } from '@nythronix/kit/gatewayClient';
import type { ClientSettings } from '@nythronix/kit/settings';
import { AgentServiceDefinition } from '@nythronix/proto/exec';
import { proxyVariables } from './proxyVariables.ts';

const PING_TIMEOUT_MS = 5000;

export interface Gateway {
  /** Opens a connection that shares nothing with earlier ones. */
  connect(credential?: string): GatewayConnection;
  /** Resolves if a new connection reaches the control plane and the credential is accepted. */
  ping(credential: string, signal?: AbortSignal): Promise<void>;
}

export function gatewayOf(settings: ClientSettings): Gateway {
  Object.assign(process.env, proxyVariables(process.env, settings.NYX_SERVER));
  const address = gatewayAddressOf(settings);
  const connect = (credential?: string): GatewayConnection => connectGateway(address, credential);
  return {
    connect,
    async ping(credential, signal) {
      const connection = connect(credential);
      try {
        await connection.client(AgentServiceDefinition).ping({}, { signal, timeoutMs: PING_TIMEOUT_MS });
      } finally {
        connection.close();
      }
    },
  };
}
