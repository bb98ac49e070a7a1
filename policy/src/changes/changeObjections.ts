import type { Category } from '../categories.ts';
import { list } from '../list.ts';
import { objection, quoted, unseenCode, type Objection } from '../objection.ts';
import type { Phrase } from '../phrase.ts';
import { systemProgram } from '../reads/judgeRead.ts';
import { reason } from '../reasons.ts';
import type { ShellWord } from '../shell/shellWord.ts';
import { categoriesOfWriting } from './categoriesOfWriting.ts';
import { CHANGES, INSTEAD, type Change } from './changes.ts';

const EFFECTS: Record<Category, Phrase> = {
  secret: reason('policy.effect.secret'),
  user: reason('policy.effect.user'),
  package: reason('policy.effect.package'),
  network: reason('policy.effect.network'),
  db: reason('policy.effect.db'),
  service: reason('policy.effect.service'),
  filesystem: reason('policy.effect.filesystem'),
  shell: reason('policy.effect.shell'),
  other: reason('policy.effect.other'),
};

const changesByProgram = new Map<string, Change[]>();
for (const change of CHANGES) {
  for (const name of list(change.programs)) changesByProgram.set(name, [...(changesByProgram.get(name) ?? []), change]);
}

/** What a command that is not a read can do, going by its program and arguments, beyond what was `found` already. */
export function changeObjections(
  words: readonly ShellWord[],
  found: readonly Objection[],
  directory?: string,
): Objection[] {
  const [path = '', ...rest] = words.map(({ value }) => value);
  const program = path.split('/').at(-1) ?? '';
  const argumentText = ` ${rest.join(' ')} `;
  const objections = changesOf(program)
    .filter(({ when, unless }) => (when?.test(argumentText) ?? true) && !unless?.test(argumentText))
    // What was found in a statement says more than that its client can change things.
    .filter(({ category }) => category !== 'db' || !found.some(({ categories }) => categories.includes('db')))
    .map(({ category }): Objection => {
      const why = reason('policy.has_effect', { program: quoted(program), effect: EFFECTS[category] });
      return category === 'shell' ? unseenCode(why) : objection(why, category);
    });

  if ([...found, ...objections].some(({ categories }) => categories.includes('filesystem'))) {
    objections.push(...governedObjections(/^(cp|install|rsync|ln)$/.test(program) ? rest.slice(-1) : rest, directory));
  }
  if (path.startsWith('/etc/init.d/'))
    objections.push(
      objection(reason('policy.has_effect', { program: quoted(path), effect: EFFECTS.service }), 'service'),
    );
  if (systemProgram(path) === undefined || /\.(sh|py|pl|rb)$/.test(program)) {
    objections.push(unseenCode(reason('policy.not_system_program', { path: quoted(path) })));
  }
  // `secret` says nothing of what else an unknown use of the program may do.
  const isCategorized = found.some(({ categories }) => categories.some((category) => category !== 'secret'));
  if (objections.length === 0 && !isCategorized) {
    objections.push(
      objection(found[0]?.reason ?? reason('policy.unknown_program', { program: quoted(program) }), 'other'),
    );
  }
  const instead = INSTEAD.get(program);
  return instead ? [...objections, objection(instead)] : objections;
}

/** `python3.12` and `mkfs.ext4` are kinds of `python` and `mkfs`, and `pg_rewind` is one of the family `pg_*`. */
function changesOf(program: string): Change[] {
  const names = [program, program.replace(/-?\d[\d.]{0,8}$|\.\w+$/, ''), program.replace(/([-_]).*/s, '$1*')];
  return names.map((name) => changesByProgram.get(name)).find(Boolean) ?? [];
}

function governedObjections(written: readonly string[], directory?: string): Objection[] {
  return written.flatMap((word) =>
    categoriesOfWriting(word.replace(/^(of|--[\w-]+)=/, ''), directory).map((category) =>
      objection(reason('policy.write_has_effect', { path: quoted(word), effect: EFFECTS[category] }), category),
    ),
  );
}
