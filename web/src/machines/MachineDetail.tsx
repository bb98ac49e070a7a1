import type { Machine } from '@nythronix/proto/exec';
import { useQuery } from '@tanstack/react-query';
import { Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { everyMachineQuery } from '../api/queries.ts';
import { usePages } from '../api/usePages.ts';
import { Step, StepList } from '../executions/Step.tsx';
import { common } from '../i18n/common.ts';
import { worded } from '../i18n/worded.ts';
import { routes } from '../routes.ts';
import { LinkButton } from '../ui/buttons.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Fact, Facts } from '../ui/Facts.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Nothing } from '../ui/Nothing.tsx';
import { Page, Panel, Section } from '../ui/Page.tsx';
import { ShowMore } from '../ui/ShowMore.tsx';
import { RelativeTime } from '../ui/Time.tsx';
import { MachineHistory } from './history/MachineHistory.tsx';
import { Labels, MachineActions, MachineStatus, Reads, RunAs } from './machineParts.tsx';
import { words } from './words.ts';

export function MachineDetail({ machineId }: { machineId: string }): ReactNode {
  const machines = useQuery(everyMachineQuery);
  const machine = machines.data?.find(({ id }) => id === machineId);
  return (
    <Page
      title={machine?.name ?? common.machine}
      parent={{ href: '/machines/', label: common.machines }}
      actions={machine && <MachineActions machine={machine} />}
      maxWidth={880}
    >
      {machine ? (
        <>
          {machine.conflict && <Callout tone="bad">{worded(machine.conflictPhrase, machine.conflict)}</Callout>}
          <Panel>
            <MachineFacts machine={machine} />
          </Panel>
          <MachineHistory machine={machine} />
          <RecentCommands machineId={machineId} />
        </>
      ) : (
        <Loaded query={machines}>{() => <Empty icon={Server} title={words.noSuchMachine} />}</Loaded>
      )}
    </Page>
  );
}

function MachineFacts({ machine }: { machine: Machine }): ReactNode {
  const { facts } = machine;
  return (
    <Facts>
      <Fact label={common.status}>
        <MachineStatus of={machine} />
      </Fact>
      <Fact label={words.labels}>
        <Labels labels={machine.labels} />
      </Fact>
      <Fact label={words.hostname}>{facts?.hostname}</Fact>
      <Fact label={words.address}>{machine.address}</Fact>
      <Fact label={words.seenAddress}>{machine.seenAddress}</Fact>
      <Fact label={words.system}>{facts?.os && `${facts.os} · ${facts.architecture}`}</Fact>
      <Fact label={words.runAs}>
        <RunAs of={machine} />
      </Fact>
      <Fact label={words.reads}>
        <Reads of={machine} isExplained />
      </Fact>
      <Fact label={words.groups}>{facts?.groups.join(', ')}</Fact>
      <Fact label="sudo">{facts?.sudo}</Fact>
      <Fact label={words.agent}>{facts?.agentVersion}</Fact>
    </Facts>
  );
}

function RecentCommands({ machineId }: { machineId: string }): ReactNode {
  const pages = usePages(
    ['executions', machineId],
    'executions',
    (pageToken) => api.exec.listExecutions({ machineId, pageToken, pageSize: 25 }),
    { isLog: true },
  );
  const toAudit = <LinkButton href={routes.auditEvents({ machineId })} label={common.audit} />;
  return (
    <Section title={words.recentCommands} action={toAudit}>
      <Loaded query={pages} empty={<Nothing>{words.noCommands}</Nothing>}>
        {(executions) => (
          <StepList>
            {executions.map((execution) => (
              <Step
                key={execution.id}
                execution={execution}
                place={
                  <>
                    <RelativeTime value={execution.createTime} /> · {execution.requester?.name}
                  </>
                }
              />
            ))}
          </StepList>
        )}
      </Loaded>
      <ShowMore of={pages} />
    </Section>
  );
}
