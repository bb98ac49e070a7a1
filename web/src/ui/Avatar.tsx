import { Bot } from 'lucide-react';
import type { CSSProperties, ReactNode } from 'react';
import classes from './ui.module.css';

interface AvatarProps {
  name: string;
  isWorker?: boolean;
  size?: number;
}

export function Avatar({ name, isWorker = false, size = 32 }: AvatarProps): ReactNode {
  const letters = Array.from(name);
  const hue = letters.reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 360, 0);
  const style = { width: size, height: size, fontSize: size * 0.46, '--hue': hue } as CSSProperties;
  return (
    <span className={classes.avatar} style={style} data-worker={isWorker || undefined} aria-hidden>
      {isWorker ? <Bot size={size * 0.6} /> : letters[0]?.toUpperCase()}
    </span>
  );
}
