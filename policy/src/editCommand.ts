import { parseNewFile } from './newFileCommand.ts';
import { quote, QUOTED, unquote } from './quoting.ts';

/** Replaces a run of whole lines in a file. */
export interface EditPlan {
  /** Absolute. */
  path: string;
  /** Of the whole file, as it was read. */
  sha256: string;
  /** Counted from 1. */
  firstLine: number;
  oldLines: string;
  newLines: string;
  sudo: boolean;
}

export interface Edit extends EditPlan {
  isUndo: boolean;
}

/** EX_DATAERR and EX_CANTCREAT of sysexits.h. */
export const UNWRITTEN_EXIT_CODES = { fileChanged: 65, cannotWrite: 73 };

/**
 * It works out the new content in a private folder, and then writes in one of two ways.
 *
 * A rename is whole at every moment, so it comes first. It is used only if the draft has all of the file's attributes,
 * and no hard link or bind mount would be left with the old content.
 *
 * Otherwise the file is overwritten: room is reserved, and one write follows, in a session of its own that the end of
 * the command does not reach. The old content is on the disk until that is done. The last `exit` keeps bash from
 * replacing itself with setsid, which as a process group's leader would fork and report success before the write.
 *
 * An undo is the same edit in reverse, and must lead back to the checksum. The script holds no single quote.
 */
const SCRIPT = String.raw`export LC_ALL=C; umask 077; set -o pipefail
path=$2 sum=$3 first=$4 from=$5 to=$6 known=old; [ $1 = undo ] && from=$6 to=$5 known=new
changed() { echo "The file had changed, so nothing was written." >&2; exit 65; }
refuse() { echo "Nothing was written: $1." >&2; exit 73; }
splice() { head -n $((first - 1)) $work/old && printf %s "$1" && tail -n +$((first + count)) $work/old; }
matches() { [ "$(sha256sum < "$1")" = "$sum  -" ]; }
facts() { stat -c "%u %g %a %C" "$1"; lsattr "$1" | cut -d" " -f1; } 2>/dev/null
put() { size=$(wc -c < $1); dd if=$1 of="$file" bs=$((size + 1)) conv=notrunc,fsync status=none &&
  { [ $(wc -c < "$file") = $size ] || truncate -s $size "$file"; }; }
overwrite() { mode=$(stat -c %a "$file"); put $work/new || { put $work/old && status=73; } ||
  { echo "The write failed. The old content is in $work/old." >&2; exit 74; }
  [ $(stat -c %a "$file") = $mode ] || chmod $mode "$file"; rm -r $work; exit $status; }
file=$(readlink -f "$path") && [ -f "$file" ] || { [ -d "$(dirname "$path")" ] && [ ! -e "$path" ] && changed; refuse "it is no file within reach"; }
folder=$(dirname "$file") name=$(basename "$file") work=; draft=$folder/.$name.nyx~
{ exec 9< "$folder" && flock -w 10 9; } 2>/dev/null
[ $1 = undo ] && matches "$file" && { echo "The file is as it was."; exit 0; }
[ -r "$file" ] && [ -w "$file" ] || refuse "$(id -un) may not write the file"
tidy() { rm -rf $work; rm -f "$draft"; } 2>/dev/null; trap tidy EXIT
count=$(printf %s "$from" | grep -ac ^)
for place in /var/tmp /tmp /dev/shm; do
  work=$(mktemp -d $place/nyx-edit.XXXXXX) && cat "$file" > $work/old && splice "$to" > $work/new && break
  rm -rf $work; work=
done 2>/dev/null
[ "$work" ] || refuse "there is no room for a working copy"
matches $work/$known && splice "$from" | cmp -s - $work/old || changed
if [ $(stat -c %h "$file") = 1 ] && ! grep -qsF "/$(printf %s "$name" | sed "s/ /\\\\040/g") " /proc/[0-9]*/mountinfo &&
  cp --remove-destination $work/new "$draft" && cp --attributes-only --preserve=all,xattr "$file" "$draft" &&
  touch "$draft" && [ "$(facts "$draft")" = "$(facts "$file")" ] && sync "$draft" &&
  cmp -s $work/old "$file" && mv -f "$draft" "$file"; then sync "$folder"; exit 0; fi 2>/dev/null
rm -f "$draft" 2>/dev/null; sync $work/old
case $(fallocate -n -l $(wc -c < $work/new) "$file" 2>&1) in *"No space left"* | *"quota exceeded"*) refuse "the disk is full";; esac
cmp -s $work/old "$file" || changed
trap "" HUP INT TERM PIPE; trap - EXIT
work=$work file=$file status=0 $(command -v setsid) bash -c "$(declare -f put overwrite); overwrite"
exit`;

const ARGUMENTS = new RegExp(
  String.raw`^set -- (edit|undo) (${QUOTED}) ([0-9a-f]{64}) (\d+) (${QUOTED}) (${QUOTED})\n(sudo )?`,
);

/** An ordinary command, so any agent can run it. It writes only if the file is unchanged and holds the old lines. */
export function buildEditCommand(plan: EditPlan): string {
  return commandOf({ ...plan, isUndo: false });
}

/** Puts the old lines back, unless the file has changed in any other way since the edit. It needs no backup. */
export function buildUndoCommand(plan: EditPlan): string {
  return commandOf({ ...plan, isUndo: true });
}

/** Undefined unless the command is, byte for byte, one that this file builds. */
export function parseEdit(command: string): Edit | undefined {
  const [, verb, path = '', sha256, firstLine, oldLines = '', newLines = '', sudo] = ARGUMENTS.exec(command) ?? [];
  if (!sha256) return undefined;
  const edit: Edit = {
    path: unquote(path),
    sha256,
    firstLine: Number(firstLine),
    oldLines: unquote(oldLines),
    newLines: unquote(newLines),
    sudo: Boolean(sudo),
    isUndo: verb === 'undo',
  };
  return /^\/\P{Cc}+$/u.test(edit.path) && replacesWholeLines(edit) && commandOf(edit) === command ? edit : undefined;
}

/** For an edit or a new file, a plain command that writes the same file, for the policy to judge. Any other command stays. */
export function plainFormOf(command: string): string {
  const edit = parseEdit(command) ?? parseNewFile(command);
  return edit ? `${edit.sudo ? 'sudo ' : ''}tee ${quote(edit.path)}` : command;
}

function commandOf({ isUndo, path, sha256, firstLine, oldLines, newLines, sudo }: Edit): string {
  const words = [isUndo ? 'undo' : 'edit', quote(path), sha256, firstLine, quote(oldLines), quote(newLines)];
  return `set -- ${words.join(' ')}\n${sudo ? 'sudo ' : ''}bash -c ${quote(SCRIPT)} edit "$@"`;
}

/** Each with its line ending. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** An unfinished last line would join the file's next one, which the diff could not show. */
function replacesWholeLines({ firstLine, oldLines, newLines }: EditPlan): boolean {
  const isUnfinished = (lines: string): boolean => lines !== '' && !lines.endsWith('\n');
  return (
    firstLine >= 1 && firstLine < 2 ** 31 && oldLines !== '' && (isUnfinished(oldLines) || !isUnfinished(newLines))
  );
}
