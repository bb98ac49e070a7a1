import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { Finding } from './finding.ts';

/** As much of secretlint's rule interface as these rules use. Its engine is asynchronous, and a stream can't wait. */
interface Rule {
  meta: { id: string };
  create(
    context: {
      createTranslator(): (messageId: string) => string;
      report(report: { message: string; range: [number, number] }): void;
    },
    options: object,
  ): { file(source: { content: string }): void };
}

const LEFT_OUT_RULES = new Set([
  'filter-comments', // It lets `secretlint-disable` in the output turn redaction off.
  'gcp', // It judges whole files.
  'privatekey', // PrivateKeyFilter also finds a key that is cut short.
  'basicauth', // These two mask a whole URL. Ours keep the host, which an operator needs.
  'database-connection-string',
]);
/** An account number is no secret, and the range given for the other covers its name. A setting rule finds it. */
const LEFT_OUT_MESSAGES = new Set(['AWSAccountID', 'AWSSecretAccessKey']);

const LONG_WORDS = /[\w+-]{20,}/g;

/** Every vendor's token holds a long random word. Most output has none, and is spared the scanners. */
function mayHoldToken(text: string): boolean {
  return text.match(LONG_WORDS)?.some((word) => /[A-Z0-9]/.test(word)) ?? false;
}

let findings: Finding[] = [];
const nameOf = (rule: Rule): string => rule.meta.id.replace('@secretlint/secretlint-rule-', '');
const usedRules = (rules as unknown as Rule[]).filter((rule) => !LEFT_OUT_RULES.has(nameOf(rule)));
export const VENDOR_KINDS = usedRules.map((rule) => `${nameOf(rule)}-token`);
const scanners = usedRules.map((rule, index) => {
  return rule.create(
    {
      createTranslator: () => (messageId) => messageId,
      report({ message, range: [start, end] }) {
        if (!LEFT_OUT_MESSAGES.has(message)) findings.push({ kind: VENDOR_KINDS[index]!, start, end });
      },
    },
    { enableIDScanRule: true },
  );
});

/** The vendors' tokens that secretlint's recommended rules know. */
export function secretlintFindings(content: string): Finding[] {
  if (!mayHoldToken(content)) return [];
  findings = [];
  for (const scanner of scanners) scanner.file({ content });
  // What is masked must not depend on the lines that came in the same chunk.
  return findings.filter(({ start, end }) => mayHoldToken(content.slice(start, end)));
}
