import type { Category } from '../categories.ts';
import { spellingsOf } from '../secrets/spellingsOf.ts';

/** Editing one of these files does what a command of the category would. */
const GOVERNED_PATHS: [RegExp, Category][] = [
  [/^\/etc\/(passwd|group|g?shadow|sudoers|pam\.d|security)\b|\/authorized_keys2?$/, 'user'],
  [
    /^\/etc\/(hosts|resolv\.conf|network|netplan|NetworkManager|iptables|nftables|ufw|firewalld|wireguard)\b|^\/proc\/sys\/net\//,
    'network',
  ],
  [/^\/etc\/(apt|yum|dnf|zypp)\b|^\/var\/lib\/(dpkg|rpm)\b/, 'package'],
  [/^\/(etc|lib|usr\/lib)\/(systemd|init\.d)\b|^\/proc\/sysrq-trigger$/, 'service'],
  [/^\/(etc|var\/lib)\/(mysql|postgresql|pgsql|redis|mongodb)\b/, 'db'],
  [
    /^\/(etc|var\/spool)\/cron|^\/etc\/(profile|ld\.so\.preload|rc\.local)\b|\/\.(bashrc|bash_profile|profile|zshrc)$/,
    'shell',
  ],
];

/** What writing to a path amounts to, beyond `filesystem`. */
export function categoriesOfWriting(path: string, directory?: string): Category[] {
  const absolute = `/${spellingsOf(path, directory)[0]?.join('/')}`;
  return GOVERNED_PATHS.filter(([pattern]) => pattern.test(absolute)).map(([, category]) => category);
}
