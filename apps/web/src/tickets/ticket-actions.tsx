import type { Ticket, TicketPatch } from '@crowsnest/contracts';
import { AlarmClock, Check, RotateCcw, UserPlus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Modal } from '../ui/dialog';
import { Field, Form } from '../ui/form';
import { MemberItems } from '../ui/member-items';
import { Menu, MenuItem } from '../ui/menu';
import type { Edit } from './edits';

const SNOOZE_HOURS = { 'For an hour': 1, 'For 4 hours': 4, 'For a day': 24, 'For a week': 168 };

/** Resolve, assign and snooze, for one ticket or many. In a row they are icons. */
export function TicketActions({
  tickets,
  edit,
  isInRow,
}: {
  tickets: readonly Ticket[];
  edit: Edit;
  isInRow?: boolean;
}): ReactNode {
  const [isPickingTime, setPickingTime] = useState(false);
  const apply = (patch: TicketPatch): void => edit(tickets, patch);
  const snoozeFor = (hours: number): void => apply({ snoozedUntil: hoursFromNow(hours) });
  const isDone = tickets.every(({ status }) => status === 'done');
  const getButtonProps = (verb: string, className = 'button'): object =>
    isInRow
      ? { className: 'button small quiet', title: verb, 'aria-label': `${verb} ${tickets[0]?.repo}` }
      : { className };
  const verb = isDone ? 'Reopen' : 'Resolve';
  return (
    <>
      <Menu
        trigger={
          <button type="button" {...getButtonProps('Assign')}>
            <UserPlus />
            {!isInRow && 'Assign'}
          </button>
        }
      >
        <MemberItems
          isChosen={(login) => tickets.every(({ assignee }) => assignee === login)}
          onChoose={(assignee) => apply({ assignee })}
        />
        {tickets.some(({ assignee }) => assignee) && (
          <MenuItem onSelect={() => apply({ assignee: null })}>Nobody</MenuItem>
        )}
      </Menu>
      <Menu
        trigger={
          <button type="button" {...getButtonProps('Snooze')}>
            <AlarmClock />
            {!isInRow && 'Snooze'}
          </button>
        }
      >
        {Object.entries(SNOOZE_HOURS).map(([label, hours]) => (
          <MenuItem key={label} onSelect={() => snoozeFor(hours)}>
            {label}
          </MenuItem>
        ))}
        <MenuItem onSelect={() => setPickingTime(true)}>Until…</MenuItem>
        {tickets.some(({ snoozedUntil }) => snoozedUntil) && (
          <MenuItem onSelect={() => apply({ snoozedUntil: null })}>End the snooze</MenuItem>
        )}
      </Menu>
      <button
        type="button"
        {...getButtonProps(verb, isDone ? 'button' : 'button primary')}
        onClick={() => apply({ status: isDone ? 'open' : 'done' })}
      >
        {isDone ? <RotateCcw /> : <Check />}
        {!isInRow && verb}
      </button>
      {isPickingTime && (
        <Modal
          title="Snooze"
          description="Nobody is notified of a snoozed ticket."
          onClose={() => setPickingTime(false)}
        >
          <Form
            submit="Snooze"
            onSubmit={(values) => endOfSnooze(values.text('until')).then((snoozedUntil) => apply({ snoozedUntil }))}
            onDone={() => setPickingTime(false)}
          >
            <Field name="until" label="Until" type="datetime-local" required />
          </Form>
        </Modal>
      )}
    </>
  );
}

function endOfSnooze(local = ''): Promise<string> {
  return Date.parse(local) > Date.now()
    ? Promise.resolve(new Date(local).toISOString())
    : Promise.reject(new Error('Choose a time in the future.'));
}

function hoursFromNow(hours: number): string {
  return new Date(Date.now() + hours * 3_600_000).toISOString();
}
