import Link from 'next/link';
import type { ReactNode } from 'react';
import classes from './ui.module.css';

interface NamedProps {
  name: string;
  href?: string;
  icon?: ReactNode;
  detail?: ReactNode;
}

/** The first cell of a table's row. */
export function Named({ name, href, icon, detail }: NamedProps): ReactNode {
  return (
    <div className={classes.named}>
      {icon}
      <div>
        {href ? (
          <Link href={href} prefetch={false}>
            {name}
          </Link>
        ) : (
          <b>{name}</b>
        )}
        {detail && <Muted>{detail}</Muted>}
      </div>
    </div>
  );
}

export function Muted({ children }: { children: ReactNode }): ReactNode {
  return <div className={classes.muted}>{children}</div>;
}
