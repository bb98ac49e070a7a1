/** On this machine the command is more than a read, whatever the server made of its text. */
export class NotARead extends Error {
  readonly categories: string[];

  constructor({ reason, categories }: { reason: string; categories: string[] }) {
    super(reason);
    this.categories = categories;
  }
}
