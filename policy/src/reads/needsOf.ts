import { list } from '../list.ts';
import type { CompiledTuning } from '../tuning.ts';
import { type ReadJudgement, systemProgram } from './judgeRead.ts';
import { DECLARABLE_NEEDS, type Need } from './needs.ts';

/** Programs that do nothing without a connection, so an organization's rule for one need not ask for it. */
const CLIENTS = list(`curl wget dig host nslookup ping nc ncat psql pg_isready mysql mariadb mysqladmin mariadb-admin
  redis-cli valkey-cli mongo mongosh clickhouse-client etcdctl consul nomad vault patronictl nodetool aws gcloud az`);
const PROCESS_FILE = /^\/proc(\/?$|\/[\d*[])/;

/** What the confinement must leave open for one stage, whose globs have been expanded. */
export function needsOf(
  argv: readonly string[],
  judgement: ReadJudgement,
  cwd: string,
  tuning: CompiledTuning,
): Need[] {
  const { onlyReads, reader, reads, innerArgv } = judgement;
  const ofRule = (reader?.call.usages ?? []).flatMap(({ needs = [] }) =>
    typeof needs === 'function' ? needs(reader!.call) : needs,
  );
  const looksAtProcesses = [cwd, ...innerArgv].some((word) => PROCESS_FILE.test(word));
  const needs = new Set<Need>(looksAtProcesses ? [...ofRule, 'procFiles'] : ofRule);

  if (!onlyReads) {
    const isClient = CLIENTS.includes(systemProgram(innerArgv[0] ?? '') ?? '');
    return [
      ...[...needs].filter((need) => DECLARABLE_NEEDS.includes(need)),
      ...(isClient ? (['network', 'unixSocket'] as const) : []),
      ...((tuning.ownRead(argv) ?? tuning.ownRead(innerArgv))?.needs ?? []),
    ];
  }
  // These two let a program open any file, so one that is told to open a file does without.
  if (reads.length > 0) for (const power of ['names', 'descriptors'] as const) needs.delete(power);
  if (looksAtProcesses && needs.has('names')) needs.add('descriptors');
  return [...needs];
}
