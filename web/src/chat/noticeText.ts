import type { Message } from '@nythronix/proto/chat';

export function noticeText(message: Message): string {
  return message.text;
}
