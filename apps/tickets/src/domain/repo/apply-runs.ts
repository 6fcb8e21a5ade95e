import type { Run } from '@crowsnest/contracts';
import { difference } from 'es-toolkit/array';
import { RunDeduplicator } from '../deduplication/run-deduplicator';
import type { SealedKeys } from '../deduplication/seen-runs';
import type { RuleSet } from '../policy/rule-set';
import type { Command } from '../ticket/commands';
import { decide } from '../ticket/decide';
import type { DomainEvent } from '../ticket/events';
import { updateCi, type CiState } from '../ticket/state';
import { getCause } from '../ticket/ticket-changes';
import { limitWorkflows } from '../ticket/workflow-limits';
import { findWorkflow } from '../workflows/matching';
import { hasStartedAfter, isSameAttempt } from '../workflows/ranking';
import { applyDecision } from './apply-decision';
import { identifyRepo } from './identify';
import { expandHistory, isCountable } from './past-runs';
import { toState, type Repo } from './repo';
import { UnitOfWork, type Snapshot } from './unit-of-work';

export type RunResult = 'applied' | 'duplicate' | 'ignored';

export interface RunsContext {
  readonly snapshot: Snapshot;
  /** Must cover `getPagesToRead` for each repository that the runs' name or id leads to. */
  readonly sealedKeys: SealedKeys;
  readonly rules: RuleSet;
  /** The id to use if the repository turns out to be new. */
  readonly newId: string;
  readonly now: number;
}

export interface AppliedRuns {
  readonly unit: UnitOfWork;
  /** One result for each run. If it is empty, save the unit of work, load again and apply the same runs again. */
  readonly results: readonly RunResult[];
}

/** Identifies, deduplicates and decides on a batch of runs that have the same name, id and token patterns. */
export function applyRuns(runs: readonly [Run, ...Run[]], context: RunsContext): AppliedRuns {
  const { snapshot, sealedKeys, rules, newId, now } = context;
  const deduplicators = new Map<string, RunDeduplicator>();
  const getDeduplicator = ({ id, seenRuns }: Repo): RunDeduplicator => {
    const deduplicator = deduplicators.get(id) ?? new RunDeduplicator(id, seenRuns, sealedKeys, now);
    deduplicators.set(id, deduplicator);
    return deduplicator;
  };

  const unit = new UnitOfWork(snapshot);
  const id = identifyRepo(unit, { runs, hasCounted: (repo, run) => getDeduplicator(repo).has(run), rules, newId, now });
  // Another repository has shared its seen runs with this one. Its pages can be read only after they are saved.
  if ([...unit.repos.keys()].some((changedId) => changedId !== id)) return { unit, results: [] };

  const deduplicator = getDeduplicator(unit.getRepo(id));
  let state = toState(unit.getRepo(id), rules, unit.findTicket(id));
  const events: DomainEvent[] = [];
  const execute = (command: Command): readonly DomainEvent[] => {
    const decision = decide(state, command);
    state = decision.state;
    events.push(...decision.events);
    return decision.events;
  };

  const isoNow = new Date(now).toISOString();
  const applyRun = (run: Run): RunResult => {
    // A watch's first poll can report a run that is older than the deduplication keys that are kept.
    const novelty = run.isBaseline && isInState(state.ci, run) ? 'duplicate' : deduplicator.add(run);
    if (novelty !== 'new' && !isAheadOfState(state.ci, run)) {
      execute({ type: novelty === 'part' ? 'recordRunPart' : 'recordDuplicateRun', run });
      if (run.history) execute({ type: 'applyPolicy', cause: getCause(run), now: isoNow });
      return 'duplicate';
    }
    return execute({ type: 'recordRun', run }).some(({ type }) => type === 'runIgnored') ? 'ignored' : 'applied';
  };
  const results = runs.map((run) => {
    for (const [index, past] of expandHistory(run).entries()) {
      if (isCountable(state.ci, past, now) && deduplicator.add(past) === 'new') {
        execute({ type: 'recordPastRun', run: past, isStartUnknown: index === 0 ? run.isStartUnknown : undefined });
      } else if (past.jobs) {
        execute({ type: 'recordDuplicateRun', run: past });
      }
    }
    return applyRun(run);
  });

  const hasNewRuns = results.some((result) => result !== 'duplicate');
  if (hasNewRuns || deduplicator.hasNewKeys) {
    const { seenRuns, newPages } = deduplicator.getUpdate();
    unit.updateRepo(id, { seenRuns });
    unit.runPages.push(...newPages);
  }
  const unlimited = state.ci.workflows;
  const workflows = state.ci === unit.getRepo(id).ci ? unlimited : limitWorkflows(state.ci, state.policy);
  if (workflows !== unlimited) state = updateCi(state, { workflows });
  const hasShrunkRed = workflows !== unlimited && difference(workflows, unlimited).length > 0;

  // After a rename, a merge or a limit, the ticket may not match its repository's workflows and policy yet.
  if (!hasNewRuns || unit.aliases.size > 0 || hasShrunkRed)
    execute({ type: 'applyPolicy', cause: getCause(runs[0]), now: isoNow });
  applyDecision(unit, { state, events }, isoNow);
  return { unit, results };
}

function isInState({ workflows }: CiState, run: Run): boolean {
  const runs = findWorkflow(workflows, run)?.runs ?? [];
  return runs.some((kept) => isSameAttempt(kept, run) && kept.status === run.status);
}

/** A run that started after its workflow's latest run is new, even if a run of an earlier numbering had its id. */
function isAheadOfState({ workflows }: CiState, run: Run): boolean {
  const latest = run.startedAfter ? findWorkflow(workflows, run)?.runs[0] : undefined;
  return latest !== undefined && latest.runId !== run.runId && hasStartedAfter(run, latest);
}
