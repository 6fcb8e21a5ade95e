import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useGet } from '../api/queries';
import { Notice } from '../ui/state';
import { getCauseHeadline } from './cause-text';

/** Tells the reader of a ticket that other repositories fail for the same reason. */
export function TicketCause({ id }: { id: string }): ReactNode {
  const { data: cause } = useGet('/api/v1/causes/:id', { params: { id } });
  return (
    cause && (
      <Notice>
        {cause.status === 'open' ? 'It is part of a cause: ' : 'It was part of a cause that is over: '}
        <Link href={`/causes/${id}`}>{getCauseHeadline(cause)}</Link>
      </Notice>
    )
  );
}
