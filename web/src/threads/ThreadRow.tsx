import type { Message, Thread } from '@nythronix/proto/chat';
import Link from 'next/link';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { routes } from '../routes.ts';
import { Tag } from '../ui/Tag.tsx';
import { RelativeTime } from '../ui/Time.tsx';
import { useThread } from './queries.ts';
import { StateTag, ThreadFacts, toneOf } from './ThreadFacts.tsx';
import classes from './threads.module.css';
import { words } from './words.ts';

/** What a thread's first entry becomes in the main line. */
export function ThreadOfEntry({ message }: { message: Message }): ReactNode {
  const thread = useThread(message.channelId, message.threadId);
  if (thread) return <ThreadRow thread={thread} />;
  return (
    <Link href={routes.thread(message.channelId, message.threadId)} prefetch={false} className={classes.row}>
      <b className={classes.title}>{message.alert?.name ?? message.text}</b>
    </Link>
  );
}

/** The children come first among its facts. */
export function ThreadRow({ thread, children }: { thread: Thread; children?: ReactNode }): ReactNode {
  const { id, channelId, unreadCount, conclusion } = thread;
  const isOpen = useSearchParams().get('thread') === id;
  return (
    <Link
      href={routes.thread(channelId, id)}
      prefetch={false}
      className={classes.row}
      data-tone={toneOf(thread)}
      aria-current={isOpen || undefined}
    >
      <div className={classes.heading}>
        <b className={classes.title}>{thread.title}</b>
        <StateTag thread={thread} />
        {unreadCount > 0 && <Tag tone="accent">{words.unread(unreadCount > 99 ? '99+' : String(unreadCount))}</Tag>}
        <span className={classes.time}>
          <RelativeTime value={thread.changeTime} />
        </span>
      </div>
      <ThreadFacts thread={thread}>{children}</ThreadFacts>
      {conclusion && <div className={classes.conclusion}>{withoutMarkup(conclusion)}</div>}
    </Link>
  );
}

/** The row is one link, so it cannot hold Markdown's own links and blocks. */
function withoutMarkup(markdown: string): string {
  return markdown.replace(/^#+ |\*\*|`+/gm, '');
}
