import type { ActorKind } from '@nythronix/proto/common';
import { Bot, CalendarClock, KeyRound, type LucideIcon, Siren } from 'lucide-react';
import type { CSSProperties, ReactNode } from 'react';
import classes from './ui.module.css';

const ICONS: Partial<Record<ActorKind, LucideIcon>> = {
  ACTOR_KIND_WORKER: Bot,
  ACTOR_KIND_API_KEY: KeyRound,
  ACTOR_KIND_ALERT_HOOK: Siren,
  ACTOR_KIND_SCHEDULE: CalendarClock,
};

interface AvatarProps {
  name: string;
  kind?: ActorKind;
  size?: number;
}

export function Avatar({ name, kind = 'ACTOR_KIND_OPERATOR', size = 32 }: AvatarProps): ReactNode {
  const Icon = ICONS[kind];
  const letters = Array.from(name);
  const hue = letters.reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 360, 0);
  const style = { width: size, height: size, fontSize: size * 0.46, '--hue': hue } as CSSProperties;
  return (
    <span className={classes.avatar} style={style} data-kind={kind} aria-hidden>
      {Icon ? <Icon size={size * 0.6} /> : letters[0]?.toUpperCase()}
    </span>
  );
}
