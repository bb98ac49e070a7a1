// Scores redaction both ways on the default configuration files of Debian's server packages.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { redact } from '@nythronix/policy/redaction/redactor';
import { PACKAGES, PASSWORD_SLOTS } from './passwordSlots.ts';

const MIN_MASKED = 0.98;
const MAX_OTHERS_MASKED = 0.01;
const CONFIG_FILE = /^etc\/|^usr\/share\/(?!doc\/).*\.(conf|cnf|cf|cfg|ini|ext|yml)(\.(sample|in|dist|example))?$/;
const SCRIPT = /\/(init\.d|cron[^/]*|logcheck|ppp|network|insserv[^/]*)\//;
/** A setting in force, or one that is commented out and has an equals sign. Prose does not count as a value. */
const SETTING = /^\s*[\w$][\w.$'[\]-]*(\s*[=:]\s*|\s+)[^\s{]|^[\s#;]+[\w.-]+\s*=\s*\S/;
/** Hashes and keys that a package ships as examples. To mask them is right, though no password was put there. */
const EXAMPLE_SECRET = /\$[156]\$/;

interface Score {
  passwords: number;
  missed: string[];
  others: number;
  wronglyMasked: string[];
}

/** By turns random, with signs, a word with digits, and letters alone. */
function madeUpPassword(number: number): string {
  const noise = createHash('sha256').update(String(number)).digest('base64').replace(/\W/g, '');
  const letters = noise.toLowerCase().replace(/\d/g, '');
  const shapes = [noise.slice(0, 20), `${noise.slice(0, 6)}!${noise.slice(6, 10)}_9`, `Winter${2000 + number}`];
  return shapes[number % 4] ?? letters.slice(0, 12);
}

function scoreFile(name: string, text: string, score: Score): void {
  const lines = text.split('\n').map((line) => {
    const slot = PASSWORD_SLOTS.find((pattern) => pattern.test(line));
    if (!slot) return { line };
    const password = madeUpPassword(score.passwords++);
    return { line: line.replace(slot, `$<lead>${password}`), password };
  });
  const shown = redact(lines.map(({ line }) => line).join('\n')).split('\n');
  for (const [index, { line, password }] of lines.entries()) {
    const [result = '', place] = [shown[index], `${name}:${index + 1}: `];
    if (password) {
      if ([password.slice(0, 6), password.slice(-6)].some((part) => result.includes(part)))
        score.missed.push(place + result);
    } else if (SETTING.test(line) && !EXAMPLE_SECRET.test(line)) {
      score.others++;
      if (result !== line) score.wronglyMasked.push(place + line);
    }
  }
}

const folder = mkdtempSync(join(tmpdir(), 'nyx-redaction-'));
const score: Score = { passwords: 0, missed: [], others: 0, wronglyMasked: [] };
try {
  execFileSync('apt-get', ['download', ...PACKAGES], { cwd: folder, stdio: 'pipe' });
  const root = join(folder, 'root');
  for (const archive of readdirSync(folder)) execFileSync('dpkg', ['-x', archive, root], { cwd: folder });
  const names = execFileSync('find', [root, '-type', 'f', '-printf', '%P\n'], { encoding: 'utf8' }).split('\n');
  for (const name of names.filter((one) => CONFIG_FILE.test(one) && !SCRIPT.test(one)).sort()) {
    scoreFile(name, readFileSync(join(root, name), 'utf8'), score);
  }
} finally {
  rmSync(folder, { recursive: true });
}

const { passwords, missed, others, wronglyMasked } = score;
const share = (part: number, whole: number): string => `${part} of ${whole} (${((100 * part) / whole).toFixed(2)}%)`;
for (const line of missed) console.log(`missed  ${line}`);
for (const line of wronglyMasked) console.log(`masked  ${line}`);
console.log(`${PACKAGES.length} packages. Passwords masked: ${share(passwords - missed.length, passwords)}.`);
console.log(`Other values masked: ${share(wronglyMasked.length, others)}.`);
if (missed.length > (1 - MIN_MASKED) * passwords || wronglyMasked.length >= MAX_OTHERS_MASKED * others)
  process.exitCode = 1;
