import { phraseOfNotice } from '@nythronix/kit/common/notice';
import type { Message } from '@nythronix/proto/chat';
import { worded } from '../i18n/worded.ts';

export function noticeText({ notice, text }: Message): string {
  return worded(notice && phraseOfNotice(notice, text), text);
}
