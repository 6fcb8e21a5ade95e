import type { TrackedRepository } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { signed, Time } from '../ui/text';
import { fullDayLabel } from './days';

/** A change that is not this week's is muted, and shows its age. */
export function WeeklyChange({ repository }: { repository: TrackedRepository }): ReactNode {
  const { weeklyChange, lastReadingAt, isReadingCurrent } = repository;
  if (weeklyChange === null) return <span className="muted">–</span>;
  if (isReadingCurrent || !lastReadingAt) return <strong>{signed(weeklyChange)}</strong>;
  return (
    <span className="muted">
      {signed(weeklyChange)}{' '}
      <small>
        (<Time at={lastReadingAt} />)
      </small>
    </span>
  );
}

/** When the last reading was taken, if that is old, or else when GitHub was last asked. */
export function DataAge({ repository }: { repository: TrackedRepository }): ReactNode {
  const { fetchedAt, lastReadingAt, isReadingCurrent } = repository;
  if (!fetchedAt) return lastReadingAt ? `an import, up to ${fullDayLabel(lastReadingAt)}` : 'an import';
  return <Time at={lastReadingAt && !isReadingCurrent ? lastReadingAt : fetchedAt} />;
}
