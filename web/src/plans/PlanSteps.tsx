import { Anchor, Stack, Text } from '@mantine/core';
import { reveal } from '@nythronix/policy/reveal';
import type { Approval, DiffGroup, Plan, PlanStep } from '@nythronix/proto/approval';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { isWaiting } from '../approvals/approvalQuery.ts';
import classes from '../approvals/card.module.css';
import { Diff } from '../approvals/CardPlan.tsx';
import { Part } from '../approvals/Part.tsx';
import { words as cardWords } from '../approvals/words.ts';
import { formatDuration } from '../i18n/format.ts';
import { routes } from '../routes.ts';
import { Callout } from '../ui/Callout.tsx';
import { CodeBlock } from '../ui/CodeBlock.tsx';
import { Revealed } from '../ui/Revealed.tsx';
import { Tag } from '../ui/Tag.tsx';
import { hasUndo } from './hasUndo.ts';
import { words } from './words.ts';

const DEFAULT_CHECK_SECS = 30;

/** Every text that a plan lets run, whole. */
export function PlanSteps({ approval, plan }: { approval: Approval; plan: Plan }): ReactNode {
  const { diffGroups, undoOfId, keptCommands, rollout, variants } = approval;
  const texts = [
    ...plan.steps.flatMap(({ run, undo, edit, create }) => [run, undo, (edit ?? create)?.path ?? '']),
    ...diffGroups.flatMap(({ diffs }) => diffs.map(({ diff }) => diff)),
    plan.apply,
    plan.check,
  ];
  const generated = variants.flatMap(({ steps }) => steps.filter(({ command }, at) => command && !plan.steps[at]?.run));
  return (
    <>
      {undoOfId && (
        <Callout tone="accent">
          {words.undoes}{' '}
          <Anchor component={Link} href={routes.approval(undoOfId)} inherit underline="always">
            {words.open}
          </Anchor>
        </Callout>
      )}
      {plan.steps.map((step, index) => (
        <OneStep key={index} step={step} number={index + 1} count={plan.steps.length} groups={diffGroups} />
      ))}
      {plan.apply && (
        <Part label={words.apply} mustBeSeen>
          <CodeBlock text={plan.apply} />
        </Part>
      )}
      {plan.check && (
        <Part label={cardWords.check(formatDuration((plan.checkSecs || DEFAULT_CHECK_SECS) * 1000))} mustBeSeen>
          <CodeBlock text={plan.check} />
        </Part>
      )}
      {keptCommands.map((command, index) => (
        <Part key={index} label={<Tag tone="warn">{words.kept}</Tag>}>
          <CodeBlock text={command} />
        </Part>
      ))}
      {generated.length > 0 && (
        <details className={classes.explain}>
          <summary>{words.exactCommands}</summary>
          {[...new Set(generated.flatMap(({ command, undo }) => [command, undo]))].map(
            (command) => command && <CodeBlock key={command} text={command} />,
          )}
        </details>
      )}
      {isWaiting(approval) && (
        <Text size="sm" c="dimmed">
          {onFailure(plan)} {rollout?.soakSecs ? words.soak(formatDuration(rollout.soakSecs * 1000)) : ''}
        </Text>
      )}
      {texts.flatMap((text) => reveal(text)).some((piece) => piece.suspicious) && (
        <Callout tone="bad">{cardWords.suspicious}</Callout>
      )}
      {isWaiting(approval) && approval.classification?.opaque && <Callout tone="warn">{cardWords.opaque}</Callout>}
    </>
  );
}

function onFailure({ steps }: Plan): string {
  if (steps.every(hasUndo)) return words.onFailure;
  return steps.some(hasUndo) ? words.onFailureSome : words.onFailureNone;
}

interface OneStepProps {
  step: PlanStep;
  number: number;
  count: number;
  groups: DiffGroup[];
}

function OneStep({ step: { run, undo, edit, create, reversed }, number, count, groups }: OneStepProps): ReactNode {
  const file = edit ?? create;
  const [forward, back] = edit ? [words.edit, words.takeBack] : [words.create, words.remove];
  const skipping = groups.flatMap(({ skippedSteps, machineNames }) =>
    skippedSteps.includes(number) ? machineNames : [],
  );
  const diffs = diffsOf(groups, number);
  const namesMachines = groups.flatMap(({ machineNames }) => machineNames).length > 1;
  return (
    <Stack component="section" aria-label={words.step(number)} gap={6} className={classes.step}>
      <div className={classes.stepTitle}>
        <b>{words.stepOf(number, count)}</b>
        {file && (
          <span>
            {reversed ? back : forward} <Revealed text={file.path} />
          </span>
        )}
        {create?.mode && <Tag>{words.mode(create.mode)}</Tag>}
        {file?.sudo && <Tag tone="warn">{words.asRoot}</Tag>}
        {!file && !undo && <Tag tone="warn">{words.noUndo}</Tag>}
      </div>
      {run && (
        <Part label={undefined} mustBeSeen>
          <CodeBlock text={run} />
        </Part>
      )}
      {undo && (
        <Part label={words.itsUndo} mustBeSeen>
          <CodeBlock text={undo} />
        </Part>
      )}
      {diffs.map(({ diff, names }, index) => (
        <Part
          key={index}
          mustBeSeen
          label={
            namesMachines && (
              <>
                {names.join(', ')} {index < diffs.length - 1 && <Tag tone="warn">{words.differs}</Tag>}
              </>
            )
          }
        >
          <Diff text={diff} />
        </Part>
      ))}
      {skipping.length > 0 && <div className={classes.label}>{words.skippedOn(skipping.join(', '))}</div>}
    </Stack>
  );
}

/** Machines that differ only in another step share this one's diff. The rarest comes first. */
function diffsOf(groups: DiffGroup[], step: number): { diff: string; names: string[] }[] {
  const namesByDiff = new Map<string, string[]>();
  for (const { diffs, machineNames } of groups) {
    const diff = diffs.find((one) => one.step === step)?.diff;
    if (diff !== undefined) namesByDiff.set(diff, [...(namesByDiff.get(diff) ?? []), ...machineNames]);
  }
  return Array.from(namesByDiff, ([diff, names]) => ({ diff, names })).sort((a, b) => a.names.length - b.names.length);
}
