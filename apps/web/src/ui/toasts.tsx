import { X } from 'lucide-react';
import { Toast } from 'radix-ui';
import { useSyncExternalStore, type ReactNode } from 'react';

interface Note {
  readonly text: string;
  readonly isError?: boolean;
  readonly undo?: () => void;
}

const MAX_SHOWN = 3;
const listeners = new Set<() => void>();
let notes: readonly (Note & { id: number })[] = [];
let lastId = 0;

function setNotes(next: typeof notes): void {
  notes = next;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function showToast(note: Note): void {
  setNotes([...notes, { ...note, id: ++lastId }].slice(-MAX_SHOWN));
}

/** Of the newest toast that offers it. */
export function undoLast(): void {
  const last = notes.findLast(({ undo }) => undo);
  setNotes(notes.filter((note) => note !== last));
  last?.undo?.();
}

export function Toasts(): ReactNode {
  const shown = useSyncExternalStore(subscribe, () => notes);
  return (
    <Toast.Provider duration={10_000}>
      {shown.map(({ id, text, isError, undo }) => (
        <Toast.Root
          key={id}
          className={isError ? 'toast bad' : 'toast'}
          onOpenChange={() => setNotes(notes.filter((note) => note.id !== id))}
        >
          <Toast.Description className="grow">{text}</Toast.Description>
          {undo && (
            <Toast.Action className="button small" altText="Press z to undo" onClick={undo}>
              Undo
            </Toast.Action>
          )}
          <Toast.Close className="button small quiet" aria-label="Dismiss">
            <X />
          </Toast.Close>
        </Toast.Root>
      ))}
      <Toast.Viewport className="toasts" />
    </Toast.Provider>
  );
}
