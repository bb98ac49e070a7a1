import { type Objection, objection, quoted } from '../objection.ts';
import { sqlReason } from './reasons.ts';

/** The weightiest first. A card gives only that one, so "a plain SELECT" is said only where nothing worse was found. */
const PROBLEMS = {
  change: (what: string) => sqlReason('sql.change', { what }),
  acts: (name: string) => sqlReason('sql.acts', { name }),
  unparsed: () => sqlReason('sql.unparsed'),
  clientCommand: () => sqlReason('sql.client_command'),
  function: (name: string) => sqlReason('sql.function', { name }),
  syntax: (what: string) => sqlReason('sql.syntax', { what }),
  secret: (name: string) => sqlReason('sql.secret', { name }),
  settings: () => sqlReason('sql.settings'),
  rows: (name: string) => sqlReason('sql.rows', { name }),
  queryText: (name: string) => sqlReason('sql.query_text', { name }),
  ownSetting: (name: string) => sqlReason('sql.own_setting', { name }),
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
    const secret = kinds.find((kind) => kind === 'secret');
    return [...new Set([kinds[0], secret])].flatMap((kind) => {
      if (!kind) return [];
      const why = PROBLEMS[kind](quoted(this.firstOfKind.get(kind)!));
      return kind === secret ? objection(why, 'secret', 'db') : objection(why, 'db');
    });
  }
}
