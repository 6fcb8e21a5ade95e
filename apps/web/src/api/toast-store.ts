import { useSyncExternalStore } from 'react';

interface ToastMessage {
  readonly text: string;
  readonly isError?: boolean;
  readonly undo?: () => void;
}

const MAX_SHOWN = 3;
const listeners = new Set<() => void>();
let toasts: readonly (ToastMessage & { id: number })[] = [];
let lastId = 0;

function setToasts(next: typeof toasts): void {
  toasts = next;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useToasts(): typeof toasts {
  return useSyncExternalStore(subscribe, () => toasts);
}

export function dismissToast(id: number): void {
  setToasts(toasts.filter((toast) => toast.id !== id));
}

export function showToast(toast: ToastMessage): void {
  setToasts([...toasts, { ...toast, id: ++lastId }].slice(-MAX_SHOWN));
}

/** Runs the undo action of the newest toast that has one. */
export function undoLast(): void {
  const last = toasts.findLast(({ undo }) => undo);
  setToasts(toasts.filter((toast) => toast !== last));
  last?.undo?.();
}
