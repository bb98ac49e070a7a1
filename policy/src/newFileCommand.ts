import { quote, QUOTED, unquote } from './quoting.ts';

export interface NewFilePlan {
  /** Absolute. */
  path: string;
  /** In octal. */
  mode: string;
  content: string;
  sudo: boolean;
  /** It removes the file again, unless that has changed. */
  isUndo: boolean;
}

/** The file gets its name by a link, which never replaces another. It exits as an edit does, and holds no single quote. */
const SCRIPT = String.raw`export LC_ALL=C; umask 077; path=$2
changed() { echo "$1, so nothing was written." >&2; exit 65; }
refuse() { echo "Nothing was written: $(id -un) cannot write in $(dirname "$path")." >&2; exit 73; }
[ -d "$(dirname "$path")" ] && [ -x "$(dirname "$path")" ] || refuse
if [ $1 = remove ]; then
  [ -e "$path" ] || [ -L "$path" ] || { echo "The file is gone already."; exit 0; }
  [ ! -L "$path" ] && [ -f "$path" ] && printf %s "$4" | cmp -s - "$path" || changed "The file had changed"
  rm -f "$path" || refuse; exit 0
fi
[ ! -e "$path" ] && [ ! -L "$path" ] || changed "The file exists already"
draft=$(mktemp "$(dirname "$path")/.nyx-new.XXXXXX") || refuse; tidy() { rm -f "$draft"; }; trap tidy EXIT
printf %s "$4" > "$draft" && chmod $3 "$draft" && sync "$draft" && ln -T "$draft" "$path" || refuse`;

const ARGUMENTS = new RegExp(String.raw`^set -- (create|remove) (${QUOTED}) (0?[0-7]{3}) (${QUOTED})\n(sudo )?`);

export function buildNewFileCommand({ isUndo, path, mode, content, sudo }: NewFilePlan): string {
  const words = [isUndo ? 'remove' : 'create', quote(path), mode, quote(content)];
  return `set -- ${words.join(' ')}\n${sudo ? 'sudo ' : ''}bash -c ${quote(SCRIPT)} file "$@"`;
}

/** Undefined unless the command is, byte for byte, one that this file builds. */
export function parseNewFile(command: string): NewFilePlan | undefined {
  const [, verb, path = '', mode, content = '', sudo] = ARGUMENTS.exec(command) ?? [];
  if (!mode) return undefined;
  const file = { path: unquote(path), mode, content: unquote(content), sudo: Boolean(sudo), isUndo: verb === 'remove' };
  return /^\/\P{Cc}+$/u.test(file.path) && buildNewFileCommand(file) === command ? file : undefined;
}
