import type { Classification } from '@nythronix/proto/approval';
import { type Phrase, phraseOr } from './phrase.ts';

export function policyReason(classification: Classification | undefined): Phrase {
  return phraseOr(classification?.reasonPhrase, classification?.reason);
}
