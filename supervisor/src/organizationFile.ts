import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { phraseOf } from '@nythronix/kit/common/errors';
import type { Logger } from '@nythronix/kit/client/log';
import { type Phrase, phrase, PhrasedError, SILENCE } from '@nythronix/kit/common/phrase';
import JSON5 from 'json5';
import type { z } from 'zod';

const MAX_FILE_BYTES = 16 * 2 ** 20;
const ORGANIZATION_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

export type Lookup<Entry> =
  | { kind: 'found'; entry: Entry }
  | { kind: 'absent' }
  /** It has an entry that has never been valid. */
  | { kind: 'broken'; problem: Phrase }
  /** The file has never been readable, so nobody knows whether it has an entry. */
  | { kind: 'unknown'; problem: Phrase };

/** A JSON file of entries by organization id, edited by hand while the supervisor runs. What was last good stays. */
export class OrganizationFile<Entry> {
  private readonly setting: string;
  private readonly path: string | undefined;
  private readonly schema: z.ZodType<Entry>;
  private readonly log: Logger;
  private entries: Map<string, Lookup<Entry>> | undefined;
  private fileProblem = SILENCE;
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
      this.fileProblem = phrase('settings_file.unusable', { setting: this.setting, cause: phraseOf(error) });
      problems = [this.fileProblem.text];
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
    if (bytes.length > MAX_FILE_BYTES) throw new PhrasedError(phrase('settings_file.too_large'));
    if (!isUtf8(bytes)) throw new PhrasedError(phrase('settings_file.not_utf8'));

    const text = bytes.toString().trim();
    if (text === '' && this.entries?.size) throw new PhrasedError(phrase('settings_file.empty'));
    // Unlike those of JSON.parse, its errors give a line and column, and never quote a key.
    const parsed: unknown = JSON5.parse(text || '{}');
    if (typeof parsed === 'object' && parsed !== null && !Array.isArray(parsed)) return parsed;
    throw new PhrasedError(phrase('settings_file.not_object'));
  }

  private accept(parsed: object): string[] {
    const problems: string[] = [];
    const entries = new Map<string, Lookup<Entry>>();
    for (const [index, [key, value]] of Object.entries(parsed).entries()) {
      const id = key.trim().toLowerCase();
      // Skipping it would quietly give the organization that it was meant for the shared key.
      if (!ORGANIZATION_ID.test(id)) throw new PhrasedError(phrase('settings_file.bad_key', { number: index + 1 }));
      if (entries.has(id)) throw new PhrasedError(phrase('settings_file.twice', { id }));

      const result = this.schema.safeParse(value);
      if (result.success) {
        entries.set(id, { kind: 'found', entry: result.data });
        continue;
      }
      const causes = result.error.issues.map((issue) => `${issue.path.join('.') || 'the entry'}: ${issue.message}`);
      const problem = phrase('settings_file.bad_entry', { id, setting: this.setting, causes: causes.join('; ') });
      const previous = this.entries?.get(id);
      entries.set(id, previous?.kind === 'found' ? previous : { kind: 'broken', problem });
      problems.push(problem.text);
    }
    this.entries = entries;
    return problems;
  }
}
