import { type Objection, objection, quoted } from '../objection.ts';
import { reason } from '../reasons.ts';

/** The weightiest first. A card gives only that one, so "a plain SELECT" is said only where nothing worse was found. */
const PROBLEMS = {
  change: (what: string) => reason('sql.change', { what }),
  acts: (name: string) => reason('sql.acts', { name }),
  unparsed: () => reason('sql.unparsed'),
  clientCommand: () => reason('sql.client_command'),
  function: (name: string) => reason('sql.function', { name }),
  syntax: (what: string) => reason('sql.syntax', { what }),
  secret: (name: string) => reason('sql.secret', { name }),
  shortened: (name: string) => reason('sql.shortened', { name }),
  settings: () => reason('sql.settings'),
  rows: (name: string) => reason('sql.rows', { name }),
  queryText: (name: string) => reason('sql.query_text', { name }),
  ownSetting: (name: string) => reason('sql.own_setting', { name }),
};
type Kind = keyof typeof PROBLEMS;

/** What keeps some statements from being statistics queries. */
export class Problems {
  private readonly firstOfKind = new Map<Kind, string>();

  add(kind: Kind, name = ''): void {
    if (!this.firstOfKind.has(kind)) this.firstOfKind.set(kind, name);
  }

  /** A parser can build a tree that is deeper than the stack. */
  whileWalking(walk: () => void): void {
    try {
      walk();
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.add('unparsed');
    }
  }

  objections(): Objection[] {
    const kinds = (Object.keys(PROBLEMS) as Kind[]).filter((kind) => this.firstOfKind.has(kind));
    const secret = kinds.find((kind) => kind === 'secret' || kind === 'shortened');
    return [...new Set([kinds[0], secret])].flatMap((kind) => {
      if (!kind) return [];
      const why = PROBLEMS[kind](quoted(this.firstOfKind.get(kind)!));
      return kind === secret ? objection(why, 'secret', 'db') : objection(why, 'db');
    });
  }
}
