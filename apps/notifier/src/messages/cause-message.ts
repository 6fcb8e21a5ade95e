import {
  countRepos,
  describeCause,
  describeProgress,
  haveAllRecovered,
  truncate,
  type CauseNotice,
  type CauseRepo,
} from '@crowsnest/contracts';
import type { Message } from './types';

const MAX_NAMED_REPOS = 15;
const MAX_NOTE_CHARACTERS = 700;

export function buildCauseMessage(cause: CauseNotice, now: string, base: string): Message {
  const { id, change, repoCount, redCount, totalRepoCount, firstFailure, teams, assignee, note, repos } = cause;
  const links = [{ label: 'Open the cause', url: `${base}/causes/${id}` }] as const;
  const owners = [teams.length > 0 && `Teams: ${teams.join(', ')}`, assignee && `Assignee: ${assignee}`]
    .filter(Boolean)
    .join(' · ');
  if (change === 'closed') {
    const isFixed = haveAllRecovered(cause);
    const stillRed = repos.filter(({ status }) => status === 'other');
    return {
      tone: isFixed ? 'good' : 'plain',
      headline: `${describeEnd(cause)}: ${cause.title}`,
      lines: [
        isFixed ? listRepos(repos, repoCount) : describeProgress(cause),
        stillRed.length > 0 ? `Still red: ${listRepos(stillRed, cause.otherCount)}` : '',
        cause.status === 'open' ? 'Other repositories are still red for it.' : '',
        owners,
      ],
      links,
    };
  }

  const prefix = { opened: '', grew: 'Update: ', reminder: 'Reminder: ' }[change];
  return {
    tone: change === 'reminder' ? 'plain' : 'bad',
    headline: `${prefix}${describeCause(cause, redCount)} since ${formatTime(firstFailure.at, now)}`,
    lines: [
      firstFailure.headline ?? '',
      listRepos(
        repos.filter(({ status }) => status === 'red'),
        redCount,
      ),
      redCount < repoCount ? describeProgress(cause) : '',
      totalRepoCount > repoCount ? `In all, it has hit ${countRepos(totalRepoCount)}.` : '',
      truncate(note ?? '', MAX_NOTE_CHARACTERS),
      owners,
    ],
    links,
  };
}

function describeEnd(cause: CauseNotice): string {
  const { status, repoCount } = cause;
  if (haveAllRecovered(cause)) return `${countRepos(repoCount)} ${repoCount === 1 ? 'has' : 'have'} recovered`;
  return `${status === 'open' ? 'None of these repositories' : 'No repository'} is red for this any more`;
}

function listRepos(repos: readonly CauseRepo[], count: number): string {
  const named = repos.slice(0, MAX_NAMED_REPOS).map(({ repo }) => repo);
  return `${named.join(', ')}${count > named.length ? ` and ${count - named.length} more` : ''}`;
}

/** The date is left out if it is today's. */
function formatTime(at: string, now: string): string {
  const date = at.slice(0, 10);
  const time = at.slice(11, 16);
  return `${date === now.slice(0, 10) ? '' : `${date} `}${time} UTC`;
}
