'use client';

import { Anchor, Text } from '@mantine/core';
import { useDocumentVisibility } from '@mantine/hooks';
import type { GetOverviewResponse, Thread } from '@nythronix/proto/chat';
import { useQuery } from '@tanstack/react-query';
import { ListTree } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useEffect } from 'react';
import { api } from '../api/api.ts';
import { useWaitingCards } from '../approvals/useWaitingCards.ts';
import { formatMoment } from '../i18n/format.ts';
import { useSelf } from '../session/self.ts';
import { Callout } from '../ui/Callout.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Page, Section } from '../ui/Page.tsx';
import { Tag } from '../ui/Tag.tsx';
import { overviewQuery } from './queries.ts';
import { ThreadRow } from './ThreadRow.tsx';
import { words } from './words.ts';

/** The handover. */
export function OverviewPage(): ReactNode {
  const overview = useQuery({ ...overviewQuery, gcTime: 0 });
  return (
    <Page title={words.threads} maxWidth={820}>
      <Loaded query={overview}>{(data) => <Overview overview={data} />}</Loaded>
    </Page>
  );
}

function Overview({ overview }: { overview: GetOverviewResponse }): ReactNode {
  const { open, resolved, lastVisitTime, readTime } = overview;
  const { id: operatorId } = useSelf().operator;
  const otherCards = useWaitingCards().filter(({ threadId }) => !threadId).length;
  const isVisible = useDocumentVisibility() === 'visible';
  useEffect(() => {
    if (!isVisible) return;
    // A failure costs only marks on what was seen already.
    api.threads.markOverviewSeen({ readTime }).catch(() => {});
  }, [isVisible, readTime]);

  const waits = ({ state }: Thread): boolean => state === 'THREAD_STATE_NEEDS_APPROVAL';
  const others = open.filter((thread) => !waits(thread));
  const sections: [string, Thread[]][] = [
    [words.needApproval, open.filter(waits)],
    [words.mine, others.filter(({ owner }) => owner?.id === operatorId)],
    [words.otherOpen, others.filter(({ owner }) => owner?.id !== operatorId)],
    [lastVisitTime ? words.resolvedSince : words.resolvedToday, resolved],
  ];
  return (
    <>
      {lastVisitTime && (
        <Text size="sm" c="dimmed">
          {words.lastVisit(formatMoment(lastVisitTime))}
        </Text>
      )}
      {otherCards > 0 && (
        <Anchor component={Link} href="/approvals/" size="sm">
          {words.otherCards(otherCards)}
        </Anchor>
      )}
      {open.length === 0 && <Empty icon={ListTree} title={words.nothingOpen} hint={words.nothingOpenHint} />}
      {sections
        .filter(([, threads]) => threads.length > 0)
        .map(([title, threads]) => (
          <Section key={title} title={title}>
            {threads.map((thread) => (
              <ThreadRow key={thread.id} thread={thread}>
                <span>#{thread.channelName}</span>
                {lastVisitTime && <Novelty thread={thread} since={lastVisitTime} />}
              </ThreadRow>
            ))}
          </Section>
        ))}
      {overview.truncated && <Callout>{words.truncated}</Callout>}
    </>
  );
}

function Novelty({ thread, since }: { thread: Thread; since: Date }): ReactNode {
  if (Number(thread.createTime) > Number(since)) return <Tag tone="accent">{words.isNew}</Tag>;
  return Number(thread.changeTime) > Number(since) && !thread.resolvedBy && <Tag tone="accent">{words.hasChanged}</Tag>;
}
