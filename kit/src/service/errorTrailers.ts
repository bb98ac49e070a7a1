import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { ERROR_CODE_TRAILER, type NyxError } from '../common/errors.ts';

const { LengthDelimited, Varint } = WireType;

/** The trailers of a failed call: the dotted code on its own, and as the reason of a google.rpc.ErrorInfo. */
export function errorTrailers(error: NyxError): Record<string, string | Buffer> {
  const errorInfo = new BinaryWriter();
  errorInfo.tag(1, LengthDelimited).string(error.code);
  errorInfo.tag(2, LengthDelimited).string('nythronix');

  const detail = new BinaryWriter();
  detail.tag(1, LengthDelimited).string('type.googleapis.com/google.rpc.ErrorInfo');
  detail.tag(2, LengthDelimited).bytes(errorInfo.finish());

  const status = new BinaryWriter();
  status.tag(1, Varint).int32(error.status);
  status.tag(2, LengthDelimited).string(wireMessage(error));
  status.tag(3, LengthDelimited).bytes(detail.finish());

  return { [ERROR_CODE_TRAILER]: error.code, 'grpc-status-details-bin': Buffer.from(status.finish()) };
}

/** Trailers are small, and the message travels in them twice. */
export function wireMessage(error: NyxError): string {
  return error.message.length > 800 ? `${error.message.slice(0, 800).toWellFormed()}…` : error.message.toWellFormed();
}
