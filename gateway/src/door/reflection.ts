import { fromJson, type JsonValue, toBinary } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { isPublic } from '@nythronix/kit/authorize';
import type { Routes } from '@nythronix/kit/serve';
import { methodContracts } from '@nythronix/proto/contracts';
import { descriptorSetBase64 } from '@nythronix/proto/descriptorSet';
import { ServerReflection, ServerReflectionService } from 'nice-grpc-server-reflection';

const REQUEST_AND_RESPONSE = {
  inputType: '.grpc.health.v1.HealthCheckRequest',
  outputType: '.grpc.health.v1.HealthCheckResponse',
};
const FIRST_FIELD = { number: 1, label: 'LABEL_OPTIONAL' };

/** The standard health service. Its library ships no descriptor, and a tool can't call what reflection doesn't describe. */
const HEALTH_FILE: JsonValue = {
  name: 'grpc/health/v1/health.proto',
  package: 'grpc.health.v1',
  syntax: 'proto3',
  messageType: [
    { name: 'HealthCheckRequest', field: [{ ...FIRST_FIELD, name: 'service', type: 'TYPE_STRING' }] },
    {
      name: 'HealthCheckResponse',
      field: [
        {
          ...FIRST_FIELD,
          name: 'status',
          type: 'TYPE_ENUM',
          typeName: '.grpc.health.v1.HealthCheckResponse.ServingStatus',
        },
      ],
      enumType: [
        {
          name: 'ServingStatus',
          value: ['UNKNOWN', 'SERVING', 'NOT_SERVING', 'SERVICE_UNKNOWN'].map((name, number) => ({ name, number })),
        },
      ],
    },
  ],
  service: [
    {
      name: 'Health',
      method: [
        { name: 'Check', ...REQUEST_AND_RESPONSE },
        { name: 'Watch', ...REQUEST_AND_RESPONSE, serverStreaming: true },
      ],
    },
  ],
};

/** Lists the services that the door serves, and no internal one. */
export function addReflection(routes: Routes): void {
  const publicPaths = [...methodContracts].filter(([, { access }]) => isPublic(access)).map(([path]) => path);
  const services = new Set(['grpc.health.v1.Health', ...publicPaths.map((path) => path.split('/')[1] ?? '')]);
  const health = toBinary(FileDescriptorSetSchema, fromJson(FileDescriptorSetSchema, { file: [HEALTH_FILE] }));
  const descriptors = Buffer.concat([Buffer.from(descriptorSetBase64, 'base64'), health]);
  routes.add(ServerReflectionService, ServerReflection(descriptors, [...services].sort()));
}
