/** A value that only says whether there is a secret, or of what sort. */
const PLACEHOLDER =
  /^(?:(?:yes|no|true|false|on|off|null|nil|none|undefined|required|optional|(?:en|dis)abled?|auto|\*+|\d+ bytes|[|>][+-]?|[{[(][\]})]?|[!-/:-@\]}]|\(?not set\)?|(?:scram-)?sha-?\d+|md5|bcrypt|argon2\w*|yescrypt)[)}\],; ]*$|<.*>[,;]?$|<set to the key |\[REDACTED:)/i;
/** A template's slot, a variable, or the address of a secret in a store. */
const REFERENCE =
  /^(?:\$[{(]|\{[{%]|<%|#\{|%[({]|%env\(|\$__\w+\{|\$(?:ENV|ENC)\b|(?:\$[A-Z_][A-Z0-9_]*|\$[a-z_]+|%[A-Za-z_]+%?|@[A-Z_]+@|&[A-Za-z]+-[\w:-]+|[A-Z_]+_(?:PRIVATEKEY|KEY))[,;]?$|`|\$\w+(?:\[['"$]|->)|![a-z_]+ |!(?:vault|Ref|Sub|secret)\b|(?:os\.environ|process\.env|ENV|var|local|data|settings|self|this)[./[]|(?:env|file|vault|secret|keyring|exec):[\w/]|arn:aws|[a-z_][a-zA-Z_.:]{2,60}\((?:['"$]|\)|[a-zA-Z_.]+[,)]|$))/;
/** Base64 may start with a slash too, but hardly with a folder's name in lower case. */
const PATH =
  /^(?:<?(?:~|\.\.?|\$\w+|%\w)?\/(?:\.?[a-z][a-z0-9_.-]{1,30}\/[\w./@%${}*-]*|[a-z_.-]+)|[A-Z]:\\[\w\\. -]+|[\w./-]+\.(?:key|pem|crt|p12|jks|keytab|txt|json|ya?ml|conf))[,;]?$/;
const PLAIN_URL = /^(?:[a-z][a-z0-9+]{1,20}:\/\/|unix:\/)[\w.:/${}[\]-]*[,;]?$/;
/** In a URL, as in a webhook's, this is the secret. */
const RANDOM_RUN = /(?=[A-Za-z]{0,15}\d)[A-Za-z0-9]{16}/;
const QUANTITY = /^-?(\d+)(?:\.\d+)?(?: ?(?:ms|[smhdkKMG]))?[,;]?$/;
/** Longer numbers are PINs and keys rather than limits and timeouts. */
const MAX_DIGITS = { password: 3, other: 9 };

/** Whether a value that stands where a secret might is plainly something else. */
export function isHarmless(value: string, { isPassword }: { isPassword: boolean }): boolean {
  const digits = QUANTITY.exec(value)?.[1];
  if (digits) return digits.length <= (isPassword ? MAX_DIGITS.password : MAX_DIGITS.other);
  if (PLAIN_URL.test(value)) return !RANDOM_RUN.test(value);
  return PLACEHOLDER.test(value) || REFERENCE.test(value) || PATH.test(value);
}
