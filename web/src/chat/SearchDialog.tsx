import { Highlight, Modal, Stack, Text, TextInput } from '@mantine/core';
import { useDebouncedValue, useInputState } from '@mantine/hooks';
import type { Message } from '@nythronix/proto/chat';
import { Search } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { usePages } from '../api/usePages.ts';
import { formatMoment } from '../i18n/format.ts';
import { routes } from '../routes.ts';
import type { DialogProps } from '../ui/dialogs.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { ShowMore } from '../ui/ShowMore.tsx';
import { Time } from '../ui/Time.tsx';
import { useChannelName } from './ChannelLink.tsx';
import classes from './chat.module.css';
import { words } from './words.ts';

export function SearchDialog({ onClose }: DialogProps): ReactNode {
  const [typed, setTyped] = useInputState('');
  const [query] = useDebouncedValue(typed.trim(), 250);
  return (
    <Modal opened title={words.searchMessages} size="lg" onClose={onClose}>
      <Stack gap="xs">
        <TextInput
          type="search"
          aria-label={words.searchMessages}
          placeholder={words.searchHint}
          leftSection={<Search size={15} />}
          value={typed}
          onChange={setTyped}
          data-autofocus
        />
        {query && <Results query={query} onClose={onClose} />}
      </Stack>
    </Modal>
  );
}

function Results({ query, onClose }: DialogProps & { query: string }): ReactNode {
  const pages = usePages(['search', query], 'messages', (pageToken) =>
    api.channels.searchMessages({ query, pageToken, pageSize: 20 }),
  );
  return (
    <>
      <Loaded query={pages} empty={<Empty icon={Search} title={words.nothingFound} />}>
        {(messages) => (
          <div>
            {messages.map((message) => (
              <Result key={message.id} message={message} terms={query.split(/\s+/)} onClose={onClose} />
            ))}
          </div>
        )}
      </Loaded>
      <ShowMore of={pages} />
    </>
  );
}

function Result({ message, terms, onClose }: DialogProps & { message: Message; terms: string[] }): ReactNode {
  const { channelId, sequence, author, time, text } = message;
  return (
    <Link href={routes.channel(channelId, sequence)} prefetch={false} className={classes.result} onClick={onClose}>
      <Text size="xs" c="dimmed">
        {useChannelName(channelId)} · {author?.name} · <Time value={time} format={formatMoment} />
      </Text>
      <Highlight size="sm" lineClamp={3} highlight={terms}>
        {text.slice(0, 1000)}
      </Highlight>
    </Link>
  );
}
