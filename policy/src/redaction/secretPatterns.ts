import type { Finding } from './finding.ts';

// The text is Latin-1, one character a byte. So `\s` and `\S` are avoided: they count 0xA0, half of many a letter, as
// a space. For linear time, each pattern starts at a fixed word, and whatever can fail after it is bounded.
const { raw } = String;

const SECRET_NAME = raw`(?:pass(?:word|wd|phrase)|[_.-](?:pass|pwd)|(?<=;)pwd|secret|token|_auth|key-data|secret_key_base|(?:api|access|account|app|encryption|license|master|preshared|private|secret|signing)[_.-]?key)`;
/** `passwd:` is a file or a program far more often than a setting. */
const COLON = raw`(?<!passwd):`;
const ASSIGNS = raw`[ \t]{0,40}(?:=>|:=|=(?![=~])|${COLON})[ \t]{0,40}`;
/** Looks back from a name: only indentation, a comment or list mark, or grep's prefix stands before it. */
const STARTS_LINE = raw`(?<=^(?:[\w./-]{1,120}[:-](?:\d{1,9}[:-])?)?[ \t#;-]{0,40}[\w.-]{0,60})`;
const QUOTED = raw`(?<quote>\\?["'])(?<secret>(?![ \t,;)]).*?)(?:(?<!\\)\k<quote>|$)`;
/** It ends at a space, a closing quote, or the next `&name=` of a query or connection string. */
const WORD = raw`(?!\\?["'])(?<secret>[!-\xff]+?)(?=[&;,][\w.-]{1,40}=|\\?["'](?!\w)|[,;]?(?![!-\xff]))`;
const REST_OF_LINE = raw`(?!\\?["'])(?<secret>[!-\xff].*?)(?= #|$)`;
const VALUE = [QUOTED, WORD];
const BASE64 = raw`A-Za-z0-9+/=`;

/** A value that only says whether there is a secret, or where. */
const PLACEHOLDER =
  /^(?:(?:yes|no|true|false|on|off|null|nil|none|undefined|required|\*+|\d+ bytes|[|>][+-]?|[{[][\]}]?|[!-/:-@\]}]|\(?not set\)?)[)}\],; ]*$|<.*>$|<set to the key |\$\{|\$\(|\{\{|\[REDACTED:)/i;
const VARIABLE = /^\$[A-Z_][A-Z0-9_]*$/;

/** Each source's group `secret`, or else all that it matches, is masked. */
function patterns(kind: string, flags: '' | 'i', ...sources: string[]): { kind: string; pattern: RegExp }[] {
  return sources.map((source) => ({ kind, pattern: new RegExp(source, `dgm${flags}`) }));
}

function withValue(lead: string): string[] {
  return VALUE.map((value) => lead + value);
}

/** What secretlint misses. Where two find the same text, the first names it. */
const SECRET_PATTERNS = [
  ...patterns(
    'private-key',
    '',
    // On one line, as in JSON. PrivateKeyFilter finds those that span lines.
    raw`-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?<secret>[\\rn ]{0,12}[${BASE64}]{20}[${BASE64}\\ ]*)`,
    raw`-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?<=(?<secret>[${BASE64}\\]{20,})-----END [A-Z0-9 ]{0,31})`,
    // PEM in base64 once more, as Kubernetes keeps it: "-----BEGIN", then "PRIVATE" at each of three offsets.
    raw`LS0tLS1CRUdJTi[${BASE64}]{0,20}?(?:UFJJVkFUR|BSSVZBVE|QUklWQVRF)[${BASE64}]*`,
    raw`AGE-SECRET-KEY-1[0-9A-Z]{58}`,
  ),
  ...patterns('nythronix-token', '', raw`nyx(?:ses|key|inv|enr|agt|wrk|sup|apr|hook|pwd)_[\w-]{16}(?:[\w.-]*[\w-])?`),
  ...patterns('jwt', '', raw`(?<![\w-])eyJ[\w-]{8,}\.[\w-]{2,}\.[\w.-]*`),
  ...patterns(
    'password-hash',
    '',
    raw`\$(?:[1567]|2[abxy]|g?y|apr1|argon2(?:id?|d))\$[${BASE64}.$,]{20,}`,
    raw`SCRAM-SHA-256\$\d{1,9}:[${BASE64}$:]{20,}`,
  ),
  ...patterns(
    'token',
    '',
    raw`\b[sr]k_(?:live|test)_[A-Za-z0-9]{16,}`,
    raw`\bAIza[\w-]{35}`,
    raw`(?<![\w-])sk-(?!ecdsa|ssh)(?=[\w-]{0,60}[A-Za-z0-9]{20})[\w-]+`,
    // GitHub takes a token as the user's name. secretlint sees it, but stops short of its end.
    raw`:x-oauth-basic@(?<=\/\/(?<secret>[\w-]{1,255}):x-oauth-basic@)`,
    raw`:AA(?<=\d{8}:AA)[\w-]{33}\b`,
    raw`\b[Bb]earer +(?<secret>(?=[a-z-]{0,40}[A-Z0-9_])[\w.~+/=-]{16,})`,
  ),
  ...patterns(
    'token',
    'i',
    raw`authorization\\?["']?${ASSIGNS}\[?\\?["']?(?:basic|bearer|token|apikey|negotiate) +(?<secret>[\w.~+/=:-]+)`,
    raw`\bset-cookie: (?<secret>[\w.-]{1,64}=[!#-:<-~]{8,})`,
    raw`(?<![\w-])cookie: (?<secret>[\w.-]{1,64}=[ !#-&(-~]{8,})`,
    raw`"auth": ?"(?<secret>[${BASE64}]{12,})"`,
  ),
  ...patterns(
    'password',
    '',
    raw`:\/\/[^\0- /:"'[]{0,128}:(?!\d{1,5}[/?#,])(?<secret>[^\0- "'@]{1,256}(?:@[^\0- "'/,]{0,128})?)@(?!sha256:)`,
    raw`@(?:tcp|unix)\((?<=\w(?<!REDACTED):(?<secret>[^\0- :"']{1,128})@(?:tcp|unix)\()`,
    ...withValue(raw`\b(?:mysql|mariadb)[a-z-]{0,12} (?:[^|;\n]{0,300}? )?-p`),
    ...withValue(raw`\b(?:sshpass -p ?|redis-cli (?:[^|;\n]{0,200}? )?(?:-a|--pass) )`),
    ...withValue(raw`\bcurl (?:[^|;\n]{0,300}? )?(?:-u|--user) ["']?[\w.@-]{1,64}:`),
    ...withValue(raw`(?:\b(?:requirepass|masterauth)|\bauth_pass|\blogin [\w.@-]{1,64} password)[ \t]{1,40}`),
    // Not in a manual, where a placeholder in capitals or a column of spaces follows.
    ...withValue(raw` --(?:[a-z]{1,20}-){0,3}(?:password|token|secret|api-key)(?<!-no-password) (?![-[]|[A-Z_]+\b)`),
  ),
  ...patterns(
    'password',
    'i',
    raw`\b(?:identified (?:with \w{1,40} )?by|(?:with|login|encrypted) password) ${QUOTED}`,
    raw`<password>(?<secret>[^<\n]{1,256})<`,
  ),
  ...patterns(
    'secret',
    'i',
    raw`${SECRET_NAME}\\?["']?\]?${ASSIGNS}${QUOTED}`,
    raw`${SECRET_NAME}(?<=define\( ?["']\w{1,60})["'], ?${QUOTED}`,
    raw`${SECRET_NAME}=(?!=)${WORD}`,
    raw`${SECRET_NAME}(?=[ \t:])${STARTS_LINE}(?:[ \t]{1,40}=(?![=>])[ \t]{0,40}|${COLON}[ \t]{1,40})${REST_OF_LINE}`,
    // In the middle of a line it may be prose ("bad token: expired"), so the value must mix letters and digits.
    raw`${SECRET_NAME}(?<!\/[\w.-]{0,60})${ASSIGNS}(?=[!-~]{6})(?=[!-~]{0,40}\d)(?=[!-~]{0,40}[a-z])${WORD}`,
    // A variable of a Kubernetes container.
    ...withValue(raw`${SECRET_NAME}(?<=name"?: "?\w{1,80})"?,?\r?\n? {0,40}"?value"?: `),
  ),
];

export function patternFindings(text: string): Finding[] {
  const findings: Finding[] = [];
  for (const { kind, pattern } of SECRET_PATTERNS) {
    // Not matchAll, which copies the pattern each time.
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [start, end] = match.indices?.groups?.['secret'] ?? [match.index, pattern.lastIndex];
      const value = text.slice(start, end);
      if (value && !PLACEHOLDER.test(value) && !VARIABLE.test(value)) findings.push({ kind, start, end });
    }
  }
  return findings;
}
