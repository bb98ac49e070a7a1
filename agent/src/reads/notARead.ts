import { type Phrase, PhrasedError, phraseOr } from '@nythronix/kit/common/phrase';

/** On this machine the command is more than a read, whatever the server made of its text. */
export class NotARead extends PhrasedError {
  readonly categories: string[];

  constructor({ reason, reasonPhrase, categories }: { reason: string; reasonPhrase?: Phrase; categories: string[] }) {
    super(phraseOr(reasonPhrase, reason));
    this.categories = categories;
  }
}
