import { invalid } from '@nythronix/kit/common/errors';

/** The errors never quote it, since it is often a secret. */
export function webhookUrl(typed: string): string {
  const url = URL.parse(typed.trim());
  if (!url || !/^https?:$/.test(url.protocol))
    throw invalid('notifier.invalid', 'Give a URL that starts with https://.');
  if (url.username || url.password) throw invalid('notifier.invalid', 'The URL cannot hold a user name or a password.');
  if (url.hostname.length > 253) throw invalid('notifier.invalid', "The URL's host name is too long.");
  return url.href;
}
