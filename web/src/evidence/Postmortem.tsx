import { Button, Group, Modal, Stack } from '@mantine/core';
import { postmortemMarkdown, postmortemSections, type Wording } from '@nythronix/kit/common/postmortemMarkdown';
import { type Citation, Postmortem } from '@nythronix/proto/chat';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { v4 as newRequestId } from 'uuid';
import { api } from '../api/api.ts';
import { useAction } from '../api/useAction.ts';
import { labelOf } from '../executions/verdicts.ts';
import { worded } from '../i18n/worded.ts';
import { useHasRole } from '../session/self.ts';
import { type DialogProps, useDialogs } from '../ui/dialogs.tsx';
import { download } from '../ui/download.ts';
import { Loaded } from '../ui/Loaded.tsx';
import { Markdown } from '../ui/Markdown.tsx';
import { Citations } from './Citations.tsx';
import { CitedOutput } from './CitedOutput.tsx';
import classes from './evidence.module.css';
import { words } from './words.ts';

const WORDING: Wording = { worded, verdictLabel: labelOf };

export function PostmortemButton({ threadId }: { threadId: string }): ReactNode {
  const dialogs = useDialogs();
  const open = (): void => dialogs.open((props) => <PostmortemDialog {...props} threadId={threadId} />);
  return (
    <Button variant="default" size="compact-sm" fz="xs" onClick={open}>
      {words.postmortem}
    </Button>
  );
}

function PostmortemDialog({ threadId, onClose }: DialogProps & { threadId: string }): ReactNode {
  const query = useQuery({
    queryKey: ['threads', 'postmortem', threadId],
    queryFn: async () => (await api.postmortems.getPostmortem({ threadId })).postmortem ?? Postmortem.create(),
    gcTime: 0,
  });
  const [cited, setCited] = useState<Citation>();
  const mayAsk = useHasRole('ROLE_OPERATOR');
  const { mutate: ask, isPending } = useAction(() =>
    api.postmortems.draftPostmortem({ requestId: newRequestId(), threadId }),
  );
  const state = query.data?.draftState;
  const hasAsked = useRef(false);
  useEffect(() => {
    if (!mayAsk || state !== 'DRAFT_STATE_NONE' || hasAsked.current) return;
    hasAsked.current = true;
    ask();
  }, [mayAsk, state, ask]);

  if (cited) return <CitedOutput citation={cited} onClose={() => setCited(undefined)} />;
  return (
    <Modal opened title={words.postmortem} size="xl" onClose={onClose}>
      <Loaded query={query}>
        {(postmortem) => {
          const { summary, draftHeading, records } = postmortemSections(postmortem, WORDING);
          const { draft } = postmortem;
          const save = (): void =>
            download(`postmortem-${threadId}.md`, [postmortemMarkdown(postmortem, WORDING)], 'text/markdown');
          return (
            <Stack gap="sm">
              <Group gap="xs">
                <Button size="xs" onClick={save}>
                  {words.download}
                </Button>
                {mayAsk && state !== 'DRAFT_STATE_UNAVAILABLE' && (
                  <Button
                    variant="default"
                    size="xs"
                    loading={isPending || state === 'DRAFT_STATE_WRITING'}
                    onClick={() => ask()}
                  >
                    {draft ? words.redraft : words.draft}
                  </Button>
                )}
              </Group>
              <Markdown text={`${summary}\n\n${draftHeading}`} />
              {draft && (
                <div className={classes.draft}>
                  <Markdown text={draft.text} />
                  <Citations citations={draft.citations} onOpen={setCited} />
                </div>
              )}
              <Markdown text={records} />
            </Stack>
          );
        }}
      </Loaded>
    </Modal>
  );
}
