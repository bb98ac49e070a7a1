import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { messageOf } from '@nythronix/kit/common/errors';
import type { Logger } from '@nythronix/kit/client/log';
import JSON5 from 'json5';
import type { z } from 'zod';

const MAX_FILE_BYTES = 16 * 2 ** 20;
const ORGANIZATION_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

export type Lookup<Entry> =
  | { kind: 'found'; entry: Entry }
  | { kind: 'absent' }
  /** It has an entry that has never been valid. */
  | { kind: 'broken'; problem: string }
  /** The file has never been readable, so nobody knows whether it has an entry. */
  | { kind: 'unknown'; problem: string };

/** A JSON file of entries by organization id, edited by hand while the supervisor runs. What was last good stays. */
export class OrganizationFile<Entry> {
  private readonly setting: string;
  private readonly path: string | undefined;
  private readonly schema: z.ZodType<Entry>;
  private readonly log: Logger;
  private entries: Map<string, Lookup<Entry>> | undefined;
  private fileProblem = '';
  private loggedProblems = '';
  private wasMissing = false;

  constructor(setting: string, path: string | undefined, schema: z.ZodType<Entry>, log: Logger) {
    this.setting = setting;
    this.path = path;
    this.schema = schema;
    this.log = log;
  }

  lookUp(organizationId: string): Lookup<Entry> {
    if (!this.entries) return { kind: 'unknown', problem: this.fileProblem };
    return this.entries.get(organizationId) ?? { kind: 'absent' };
  }

  async reload(): Promise<void> {
    let problems: string[];
    try {
      const parsed = await this.read();
      problems = parsed ? this.accept(parsed) : [];
    } catch (error) {
      this.fileProblem = `The file that ${this.setting} names cannot be used: ${messageOf(error)}`;
      problems = [this.fileProblem];
    }
    if (problems.join() !== this.loggedProblems) {
      for (const problem of problems) this.log.error(`${problem} What was last valid stays in use.`);
    }
    this.loggedProblems = problems.join();
  }

  /** Undefined: look again next time. */
  private async read(): Promise<object | undefined> {
    if (!this.path) return {};
    const bytes = await readFile(this.path).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error;
    });
    // An editor that saves by renaming leaves no file for a moment. Twice in a row means that it was deleted.
    const isJustMissing = !bytes && !this.wasMissing && this.entries !== undefined;
    this.wasMissing = !bytes;
    if (!bytes) return isJustMissing ? undefined : {};
    if (bytes.length > MAX_FILE_BYTES) throw new Error('it is over 16 MiB.');
    if (!isUtf8(bytes)) throw new Error('it is not UTF-8. Save it in that encoding.');

    const text = bytes.toString().trim();
    if (text === '' && this.entries?.size) throw new Error('it is empty. To remove every entry, write {}.');
    // Unlike those of JSON.parse, its errors give a line and column, and never quote a key.
    const parsed: unknown = JSON5.parse(text || '{}');
    if (typeof parsed === 'object' && parsed !== null && !Array.isArray(parsed)) return parsed;
    throw new Error('it must hold one object, with organization ids as its keys.');
  }

  private accept(parsed: object): string[] {
    const problems: string[] = [];
    const entries = new Map<string, Lookup<Entry>>();
    for (const [index, [key, value]] of Object.entries(parsed).entries()) {
      const id = key.trim().toLowerCase();
      // Skipping it would quietly give the organization that it was meant for the shared key.
      if (!ORGANIZATION_ID.test(id)) throw new Error(`its key number ${index + 1} is not an organization id.`);
      if (entries.has(id)) throw new Error(`${id} stands in it twice.`);

      const result = this.schema.safeParse(value);
      if (result.success) {
        entries.set(id, { kind: 'found', entry: result.data });
        continue;
      }
      const causes = result.error.issues.map((issue) => `${issue.path.join('.') || 'the entry'}: ${issue.message}`);
      const problem = `The entry for ${id} in ${this.setting} is invalid (${causes.join('; ')}).`;
      const previous = this.entries?.get(id);
      entries.set(id, previous?.kind === 'found' ? previous : { kind: 'broken', problem });
      problems.push(problem);
    }
    this.entries = entries;
    return problems;
  }
}
