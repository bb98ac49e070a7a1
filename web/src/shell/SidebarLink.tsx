import type { LucideIcon } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { Tone } from '../ui/Tag.tsx';
import classes from './shell.module.css';
import { words } from './words.ts';

interface SidebarLinkProps {
  href: string;
  label: string;
  icon: LucideIcon;
  isCurrent: boolean;
  unreadCount?: number;
  waitingCount?: number;
  onClick?: () => void;
}

export function SidebarLink(props: SidebarLinkProps): ReactNode {
  const { href, label, icon: Icon, isCurrent, unreadCount = 0, waitingCount = 0, onClick } = props;
  return (
    <Link
      href={href}
      prefetch={false}
      className={classes.link}
      aria-current={isCurrent ? 'page' : undefined}
      data-unread={unreadCount > 0 || undefined}
      onClick={onClick}
    >
      <Icon size={16} />
      <span className={classes.label}>{label}</span>
      <Count value={unreadCount} tone="neutral" describe={words.unread} />
      <Count value={waitingCount} tone="warn" describe={words.waiting} />
    </Link>
  );
}

function Count(props: { value: number; tone: Tone; describe: (count: string) => string }): ReactNode {
  if (props.value === 0) return null;
  const count = props.value > 99 ? '99+' : String(props.value);
  const label = props.describe(count);
  return (
    <span className={classes.count} data-tone={props.tone} role="img" aria-label={label} title={label}>
      {count}
    </span>
  );
}
