import { writeJsonFile } from '@nythronix/deploy/jsonFile';

/** One of the supervisor's files that hold an entry for each organization. */
export class OrganizationsFile {
  readonly path: string;
  readonly #entries: Record<string, unknown> = {};

  constructor(path: string) {
    this.path = path;
    writeJsonFile(path, this.#entries);
  }

  /** `undefined` removes the entry. */
  set(organizationId: string, entry: unknown): void {
    this.#entries[organizationId] = entry;
    writeJsonFile(this.path, this.#entries);
  }
}
