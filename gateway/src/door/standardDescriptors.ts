// Standard types that the gateway uses and proto/ does not hold. A tool can read only what reflection describes.
import { fromJson, type JsonValue, toBinary } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';

const REQUEST_AND_RESPONSE = {
  inputType: '.grpc.health.v1.HealthCheckRequest',
  outputType: '.grpc.health.v1.HealthCheckResponse',
};
const FIRST_FIELD = { number: 1, label: 'LABEL_OPTIONAL' };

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

/** The part of it that errors use. */
const ERROR_DETAILS_FILE: JsonValue = {
  name: 'google/rpc/error_details.proto',
  package: 'google.rpc',
  syntax: 'proto3',
  messageType: [
    {
      name: 'ErrorInfo',
      field: ['reason', 'domain'].map((name, index) => ({
        ...FIRST_FIELD,
        name,
        number: index + 1,
        type: 'TYPE_STRING',
      })),
    },
  ],
};

/** An encoded FileDescriptorSet. */
export function standardDescriptors(): Uint8Array {
  return toBinary(
    FileDescriptorSetSchema,
    fromJson(FileDescriptorSetSchema, { file: [HEALTH_FILE, ERROR_DETAILS_FILE] }),
  );
}
