import { describeCause, haveAllRecovered, type Cause } from '@crowsnest/contracts';
import type { Tone } from '../ui/state';
import { dateTime } from '../ui/text';

/** For example, "60 repositories fail in acme/setup-toolchain@v3 since 09:12". */
export function getCauseHeadline(cause: Cause): string {
  if (cause.status === 'done') return cause.title;
  const since = new Date(cause.firstFailure.at);
  const isToday = since.toDateString() === new Date().toDateString();
  const time = isToday ? since.toLocaleTimeString(undefined, { timeStyle: 'short' }) : dateTime(cause.firstFailure.at);
  return `${describeCause(cause, cause.redCount)} since ${time}`;
}

export function getCauseTone(cause: Cause): Tone {
  if (cause.status === 'open') return 'bad';
  return haveAllRecovered(cause) ? 'good' : 'plain';
}

export function listTeams({ teams }: Cause, max: number): string {
  return teams.slice(0, max).join(', ') + (teams.length > max ? ` and ${teams.length - max} more` : '');
}
