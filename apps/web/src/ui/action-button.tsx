/** Makes a double click count as one, even if its first click has put another control under the pointer. */
import type { ComponentProps, MouseEvent as ReactMouseEvent, ReactNode } from 'react';
import { Store, useStore } from '../api/store';

const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_PIXELS = 10;

/** True from a press of an action's button until a further press can no longer be part of a double click. */
const isAfterPress = new Store(false);

/** Browsers count the clicks of a mouse. `ActionButton` also covers taps and repeated keys, which they do not count. */
export function ignoreRepeatedClick(event: MouseEvent): void {
  if (event.detail < 2 || !(event.target as Element).closest('a, button, [role^=menuitem]')) return;
  event.preventDefault();
  event.stopPropagation();
}

/** A button that changes something. */
export function ActionButton({
  isBusy,
  onClick,
  type = 'button',
  className = 'button',
  ...button
}: ComponentProps<'button'> & { isBusy?: boolean }): ReactNode {
  const isBlocked = useStore(isAfterPress);
  const press = (event: ReactMouseEvent<HTMLButtonElement>): void => {
    // Enter in a field clicks the form's button, and may be meant for the next entry.
    if (type === 'submit' && event.detail === 0) return;
    if (isBusy || isAfterPress.get()) return event.preventDefault();
    blockPresses(event);
    onClick?.(event);
  };
  return (
    <button
      {...button}
      type={type}
      className={className}
      aria-busy={isBusy}
      aria-disabled={isBlocked || isBusy}
      onClick={press}
    />
  );
}

/** Ends early when the user turns to something else, with the pointer or with Tab. */
function blockPresses({ clientX, clientY }: ReactMouseEvent): void {
  const listening = new AbortController();
  const timer = setTimeout(end, DOUBLE_CLICK_MS);
  function end(): void {
    clearTimeout(timer);
    listening.abort();
    isAfterPress.set(false);
  }
  const endIfMoved = (event: PointerEvent): void => {
    if (Math.hypot(event.clientX - clientX, event.clientY - clientY) > DOUBLE_CLICK_PIXELS) end();
  };
  const options = { capture: true, signal: listening.signal };
  document.addEventListener('pointermove', endIfMoved, options);
  document.addEventListener('pointerdown', endIfMoved, options);
  document.addEventListener('keydown', ({ key }) => key === 'Tab' && end(), options);
  isAfterPress.set(true);
}
