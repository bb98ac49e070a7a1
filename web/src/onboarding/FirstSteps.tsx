import { Button, Group, Stack, Text, Title } from '@mantine/core';
import { useLocalStorage } from '@mantine/hooks';
import type { Channel, Message, Worker } from '@nythronix/proto/chat';
import { useQuery } from '@tanstack/react-query';
import { Check, X } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { v4 as newRequestId } from 'uuid';
import { api } from '../api/api.ts';
import { machinesQuery, workersQuery } from '../api/queries.ts';
import { useAction } from '../api/useAction.ts';
import { common } from '../i18n/common.ts';
import { useSelf } from '../session/self.ts';
import { LinkButton } from '../ui/buttons.tsx';
import { IconButton } from '../ui/IconButton.tsx';
import classes from './onboarding.module.css';
import { type ModelCheck, useModelCheck } from './useModelCheck.ts';
import { words } from './words.ts';

interface FirstStepsProps {
  channel: Channel;
  messages: Message[];
}

/** Guides a newcomer until a worker's model works, a machine is online and a question was asked. */
export function FirstSteps(props: FirstStepsProps): ReactNode {
  const [isOver, setIsOver] = useLocalStorage({
    key: `nyx.guided.${useSelf().organization.id}`,
    defaultValue: false,
    getInitialValueInEffect: false,
  });
  return isOver ? null : <Guide {...props} onOver={() => setIsOver(true)} />;
}

function Guide({ channel, messages, onOver }: FirstStepsProps & { onOver: () => void }): ReactNode {
  const workers = useQuery(workersQuery).data;
  const machines = useQuery(machinesQuery).data;
  const asking = useAction(() =>
    api.channels.sendMessage({ requestId: newRequestId(), channel: channel.id, text: words.example }),
  );

  const thinkers = workers?.filter(({ online, model }) => online && model) ?? [];
  const thinker = thinkers.find(({ id }) => channel.workers.some((member) => member.workerId === id)) ?? thinkers[0];
  const onlineNames = machines?.filter(({ online }) => online).map(({ name }) => name) ?? [];
  const hasAsked = messages.some(({ taskId, threadId }) => taskId || threadId);
  // A team that is already at work is spared the check.
  const isComplete = workers?.some(({ model, problem }) => model && !problem) && onlineNames.length > 0 && hasAsked;
  const check = useModelCheck(machines && !isComplete ? thinker : undefined);
  useEffect(() => {
    if (isComplete) onOver();
  }, [isComplete, onOver]);

  if (!workers || !machines || isComplete) return null;
  const hasRunningWorker = workers.some(({ online }) => online);
  const modelAdvice = hasRunningWorker ? words.needsProfile : words.needsWorker;
  return (
    <section className={classes.guide} aria-label={words.title}>
      <Group justify="space-between">
        <Title order={2} fz="md">
          {words.title}
        </Title>
        <IconButton icon={X} label={words.hide} onClick={onOver} />
      </Group>
      <ol className={classes.steps}>
        <GuideStep
          number={1}
          title={words.model}
          isDone={thinker !== undefined && ['passed', 'untried'].includes(check.state)}
          hint={thinker ? modelHint(thinker, check) : modelAdvice}
        >
          {thinker && (
            <Button size="xs" variant="default" loading={check.state === 'running'} onClick={check.repeat}>
              {words.checkAgain}
            </Button>
          )}
          {!hasRunningWorker && <LinkButton href="/workers/" label={common.workers} />}
        </GuideStep>
        <GuideStep
          number={2}
          title={words.machine}
          isDone={onlineNames.length > 0}
          hint={onlineNames.length > 0 ? words.machineReady(onlineNames.slice(0, 5).join(', ')) : words.needsMachine}
        >
          <LinkButton href="/machines/" label={common.machines} />
        </GuideStep>
        <GuideStep number={3} title={words.question} isDone={hasAsked} hint={words.questionHint}>
          <Button
            size="xs"
            disabled={channel.workers.length === 0}
            loading={asking.isPending}
            onClick={() => asking.mutate()}
          >
            {words.example}
          </Button>
        </GuideStep>
      </ol>
    </section>
  );
}

function modelHint({ name, model }: Worker, { state, cause }: ModelCheck): string {
  if (state === 'failed') return `${words.modelFailed(model)} ${cause}`;
  const hints = { untried: words.modelReady, running: words.modelTrying, passed: words.modelProven };
  return hints[state](name, model);
}

interface GuideStepProps {
  number: number;
  title: string;
  hint: string;
  isDone: boolean;
  /** What to press, while the step is not done. */
  children: ReactNode;
}

function GuideStep({ number, title, hint, isDone, children }: GuideStepProps): ReactNode {
  return (
    <li className={classes.step}>
      <span className={classes.number} data-tone={isDone ? 'good' : 'accent'}>
        {isDone ? <Check size={13} role="img" aria-label={words.done} /> : number}
      </span>
      <Stack gap={2} align="flex-start">
        <Text size="sm" fw={600} lh="22px">
          {title}
        </Text>
        <Text size="sm" c="dimmed" mb={4}>
          {hint}
        </Text>
        {!isDone && children}
      </Stack>
    </li>
  );
}
