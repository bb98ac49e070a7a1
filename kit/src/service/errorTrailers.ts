import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { Phrase } from '@nythronix/proto/common';
import { ERROR_CODE_TRAILER, ERROR_PHRASE_TRAILER, type NyxError } from '../common/errors.ts';

const { LengthDelimited, Varint } = WireType;
/** Some gRPC clients refuse trailers over 8 KiB, and base64 makes these a third larger. */
const MAX_PHRASE_AND_MESSAGES_BYTES = 5000;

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

  const details = Buffer.from(status.finish());
  const phrase = Buffer.from(Phrase.encode({ ...error.phrase, text: '' }).finish());
  const fits = phrase.length + details.length + encodeURI(wireMessage(error)).length <= MAX_PHRASE_AND_MESSAGES_BYTES;
  return {
    [ERROR_CODE_TRAILER]: error.code,
    'grpc-status-details-bin': details,
    ...(error.phrase.key && fits ? { [ERROR_PHRASE_TRAILER]: phrase } : {}),
  };
}

/** Trailers are small, and the message travels in them twice. */
export function wireMessage(error: NyxError): string {
  return error.message.length > 800 ? `${error.message.slice(0, 800).toWellFormed()}…` : error.message.toWellFormed();
}
