import type { Command } from './commands';
import type { Decision } from './decision';
import { recordCause } from './rules/causes';
import { recordDuplicateRun, recordRunPart, restoreHostVerdicts } from './rules/corrections';
import { recordDiagnosis } from './rules/diagnoses';
import { syncDiscussion } from './rules/discussions';
import { editTicket, unassignUsers } from './rules/edits';
import { applyPolicy } from './rules/policy';
import { removeWorkflow, retireWorkflows } from './rules/removals';
import { confirmRepo, retireRepo, updateWorkflowList } from './rules/repo-events';
import { recordPastRun, recordRun } from './rules/runs';
import { fireTimer } from './rules/timers';
import type { State } from './state';

/**
 * The entry point of the ticket rules. It is pure, and returns the same `state` object if nothing has changed.
 * It throws an `ApiError` if the command breaks a rule.
 */
export function decide(state: State, command: Command): Decision {
  switch (command.type) {
    case 'recordRun':
      return recordRun(state, command.run);
    case 'recordDuplicateRun':
      return recordDuplicateRun(state, command.run);
    case 'recordRunPart':
      return recordRunPart(state, command.run);
    case 'recordPastRun':
      return recordPastRun(state, command.run, command.isStartUnknown);
    case 'retireWorkflows':
      return retireWorkflows(state, command.retired, command.now);
    case 'removeWorkflow':
      return removeWorkflow(state, command.key, command.cause);
    case 'restoreHostVerdicts':
      return restoreHostVerdicts(state, command.poll);
    case 'applyPolicy':
      return applyPolicy(state, command.cause, command.now);
    case 'fireTimer':
      return fireTimer(state, command.now);
    case 'retireRepo':
      return retireRepo(state, command.repo);
    case 'confirmRepo':
      return confirmRepo(state, command.repo, command.now);
    case 'updateWorkflowList':
      return updateWorkflowList(state, command.list, command.now);
    case 'unassignUsers':
      return unassignUsers(state, command.logins, command.now);
    case 'recordDiagnosis':
      return recordDiagnosis(state, command.diagnosis);
    case 'recordCause':
      return recordCause(state, command.link, command.now);
    case 'editTicket':
      return editTicket(state, command);
    case 'syncDiscussion':
      return syncDiscussion(state, command);
  }
}
