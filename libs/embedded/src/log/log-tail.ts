import { once, type EventEmitter } from 'node:events';
import type { Subscription, TailListener } from '@crowsnest/bus';
import type { Topic } from '@crowsnest/contracts';
import { sleep } from '@crowsnest/utils';
import type { LogStore } from './log-store';

/** Follows a topic from its end. It has no stored position, so it does not delay trimming. */
export function tailLog(store: LogStore, appended: EventEmitter, topic: Topic, listener: TailListener): Subscription {
  const stopping = new AbortController();
  const { signal } = stopping;
  const follow = async (): Promise<void> => {
    let position = store.getEndOffset(topic);
    listener.onCaughtUp();
    while (!signal.aborted) {
      while (position >= store.getEndOffset(topic)) await once(appended, topic, { signal });
      const end = store.getEndOffset(topic);
      const records = await store.read(topic, position);
      listener.onRecords(records);
      position = Number(records.at(-1)?.offset ?? end - 1) + 1;
    }
  };
  const running = (async (): Promise<void> => {
    while (!signal.aborted) await follow().catch(() => sleep(1_000, signal));
  })();
  return { isReady: () => !signal.aborted, close: () => (stopping.abort(), running) };
}
