import { ROUTES } from '@crowsnest/contracts';
import { count, cut } from './answer';
import { ApiFailure, orFailure, type Api } from './api';

/** How long an answer waits for the runs that were reported before it. */
const BACKLOG_WAIT_SECONDS = 5;

const MAX_PROBLEMS_SHOWN = 5;

export interface Coverage {
  /** The reasons why a failure could be missing, as sentences for an answer's summary. */
  readonly doubts: readonly string[];
  /** Their details, for an answer's data. */
  readonly problems: readonly (string | undefined)[];
}

/** Asks the deploy gate whether Crowsnest knows the latest runs of a repository, or of those that match a pattern. */
export async function checkCoverage(api: Api, scope: string): Promise<Coverage> {
  const gate = await orFailure(api.call(ROUTES.getGate, { query: { repo: scope, wait: BACKLOG_WAIT_SECONDS } }));
  if (gate instanceof ApiFailure)
    return {
      doubts: ['The state of the watches could not be read, so a failure could be missing.'],
      problems: [cut(gate.reason, 300)],
    };

  const { reasons } = gate;
  const watchProblems = reasons.filter(({ kind }) => kind === 'watch').map(({ message }) => cut(message, 300));
  const doubts = [
    watchProblems.length > 0 &&
      `${count(watchProblems.length, 'watch is', 'watches are')} failing, stale or incomplete, so a failure could be missing. See \`problems\`${watchProblems.length > MAX_PROBLEMS_SHOWN ? `, which has the first ${MAX_PROBLEMS_SHOWN}` : ''}.`,
    reasons.some(({ kind }) => kind === 'backlog') &&
      'Some reported runs have not been applied yet, so a failure could be missing. Try again in a minute.',
    gate.repoCount === 0 && 'No matching repository has reported a run, or all are archived. Check the name.',
  ];
  return { doubts: doubts.filter((doubt) => doubt !== false), problems: watchProblems.slice(0, MAX_PROBLEMS_SHOWN) };
}
