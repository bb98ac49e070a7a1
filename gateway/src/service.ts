import type { Logger } from '@nythronix/kit/log';
import { openPlatform, type Platform } from '@nythronix/kit/platform';
import { repeat, type Running } from '@nythronix/kit/running';
import { ChatInternalServiceDefinition } from '@nythronix/proto/chat';
import { MachineInternalServiceDefinition } from '@nythronix/proto/exec';
import {
  ApiKeyServiceDefinition,
  EnrolmentServiceDefinition,
  HostServiceDefinition,
  OperatorServiceDefinition,
  SessionServiceDefinition,
  WorkerCredentialServiceDefinition,
} from '@nythronix/proto/identity';
import { ApiKeys } from './domain/apiKeys.ts';
import { Authenticator } from './domain/authenticator.ts';
import { Credentials } from './domain/credentials.ts';
import { DAY_MS, HOUR_MS } from './domain/durations.ts';
import { Enrolments } from './domain/enrolments.ts';
import type { Identity } from './domain/identity.ts';
import { Invitations } from './domain/invitations.ts';
import { LoginCodes } from './domain/loginCodes.ts';
import { Operators } from './domain/operators.ts';
import { Organizations } from './domain/organizations.ts';
import { PasswordGuard } from './domain/passwordGuard.ts';
import { PasswordResets } from './domain/passwordResets.ts';
import { Sessions } from './domain/sessions.ts';
import { WorkerCredentials } from './domain/workerCredentials.ts';
import { BrowserCookie } from './door/browserCookie.ts';
import { cabinet } from './door/cabinet.ts';
import { CallLimits } from './door/callLimits.ts';
import { Door } from './door/door.ts';
import { openGrpcPort } from './door/grpcPort.ts';
import { openHttpPort } from './door/httpPort.ts';
import { routingTable } from './door/routingTable.ts';
import { serverCertificate } from './door/serverCertificate.ts';
import { visitorReader } from './door/visitorHeaders.ts';
import { webBridge } from './door/webBridge.ts';
import { apiKeyHandlers } from './handlers/apiKeyHandlers.ts';
import { enrolmentHandlers } from './handlers/enrolmentHandlers.ts';
import { hostHandlers } from './handlers/hostHandlers.ts';
import { operatorHandlers } from './handlers/operatorHandlers.ts';
import { sessionHandlers } from './handlers/sessionHandlers.ts';
import { workerCredentialHandlers } from './handlers/workerCredentialHandlers.ts';
import { createInstaller } from './install/installer.ts';
import { type GivenSettings, type Settings, withPublicAddresses } from './settings.ts';
import { schema } from './store/schema.ts';

/** Identity is a service like the others, on NYX_LISTEN. The door stands in front of them all. */
export async function startGateway(given: GivenSettings, log: Logger): Promise<Running> {
  const settings = withPublicAddresses(given);
  const { NYX_PUBLIC_URL: publicUrl, NYX_MESH_SECRET: meshSecret } = settings;
  const platform = await openPlatform(schema, settings, log);
  const certificate = await serverCertificate(settings, platform.database);
  const credentials = new Credentials(platform.database, meshSecret, certificate.pin);
  const identity = buildIdentity(platform, credentials, settings);
  const authenticator = new Authenticator(platform, settings.NYX_SUPERVISOR_TOKEN, log);
  const cookie = new BrowserCookie(publicUrl, 'nyx_session', 'strict');
  const installer = createInstaller(settings);
  const visitorOf = visitorReader(settings.NYX_TRUSTED_PROXIES);

  const service = await platform.serve(
    (routes) => {
      routes.add(SessionServiceDefinition, sessionHandlers(identity, cookie, settings.NYX_PUBLIC_GRPC_ADDRESS));
      routes.add(OperatorServiceDefinition, operatorHandlers(identity, publicUrl));
      routes.add(ApiKeyServiceDefinition, apiKeyHandlers(identity));
      routes.add(EnrolmentServiceDefinition, enrolmentHandlers(identity, installer));
      routes.add(WorkerCredentialServiceDefinition, workerCredentialHandlers(identity));
      routes.add(HostServiceDefinition, hostHandlers(identity, publicUrl));
    },
    [
      authenticator,
      repeat({ name: 'forgetting old credentials', intervalMs: HOUR_MS, log }, () => credentials.forgetExpired()),
    ],
  );

  const routes = routingTable(platform.mesh, settings.NYX_LISTEN);
  const door = new Door({ routes, authenticator, limits: new CallLimits(settings), visitorOf, meshSecret, log });
  const httpRoutes = [
    webBridge(door, cookie, publicUrl),
    installer.route,
    ...(settings.NYX_WEB_DIR ? [cabinet(settings.NYX_WEB_DIR)] : []),
  ];
  const ports = [await openGrpcPort(door, certificate, settings, log), await openHttpPort(httpRoutes, settings, log)];

  return {
    async stop() {
      await door.stop();
      await Promise.all(ports.map((port) => port.stop()));
      await service.stop();
    },
  };
}

function buildIdentity({ database, redis, mesh }: Platform, credentials: Credentials, settings: Settings): Identity {
  const guard = new PasswordGuard(redis, settings);
  const sessions = new Sessions({ database, credentials, guard }, settings.NYX_SESSION_TTL_DAYS * DAY_MS);
  const resets = new PasswordResets(database, credentials);
  return {
    sessions,
    resets,
    loginCodes: new LoginCodes(database, credentials, sessions),
    organizations: new Organizations({ database, sessions, guard }, settings.NYX_MODE === 'saas'),
    operators: new Operators(database),
    invitations: new Invitations({ database, credentials, sessions, resets, guard }),
    apiKeys: new ApiKeys(database, credentials),
    enrolments: new Enrolments(database, credentials, mesh.client(MachineInternalServiceDefinition)),
    workerCredentials: new WorkerCredentials(database, credentials, mesh.client(ChatInternalServiceDefinition)),
  };
}
