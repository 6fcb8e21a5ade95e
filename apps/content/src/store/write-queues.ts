import { fitsOneTransaction, Outbox } from '@crowsnest/dynamo';
import { VERSION_CONFLICT, retryOnConflict, UnavailableError } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { ContentTable } from './content-table';
import { Work } from './work';

/** It may run several times, so it must do nothing but stage writes. */
export type Command<T> = (work: Work) => Promise<T>;

interface Waiting {
  readonly command: Command<unknown>;
  readonly resolve: (result: never) => void;
  readonly reject: (error: unknown) => void;
}

/** A comment takes three of a transaction's 100 writes. */
const MAX_COMMANDS = 30;
const LOSSES_BEFORE_CUTTING_IN = 3;

/** Commands that wait for the same repository or account share one transaction, instead of fighting over it. */
@Injectable()
export class WriteQueues {
  private readonly queues = new Map<string, Waiting[]>();

  constructor(
    private readonly table: ContentTable,
    private readonly outbox: Outbox,
  ) {}

  /** Even a refusal waits for the commit, since it may rest on an earlier command's writes. */
  run<T>(queueName: string, command: Command<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const queue = this.queues.get(queueName) ?? [];
      if (queue.push({ command, resolve, reject }) > 1) return;
      this.queues.set(queueName, queue);
      void this.drain(queueName, queue);
    });
  }

  private async drain(queueName: string, queue: Waiting[]): Promise<void> {
    while (queue.length > 0) {
      try {
        const answers = await retryOnConflict((race) => this.commitSome(queue.slice(0, MAX_COMMANDS), race));
        queue.splice(0, answers.length);
        for (const answer of answers) answer();
      } catch (error) {
        // After an outage, those behind would only wait it out, one group after another.
        for (const { reject } of queue.splice(0, error instanceof UnavailableError ? Infinity : 1)) reject(error);
      }
    }
    this.queues.delete(queueName);
  }

  /** Returns, for each command that went in, what tells its caller. */
  private async commitSome(group: readonly Waiting[], race: number): Promise<(() => void)[] | typeof VERSION_CONFLICT> {
    const work = new Work(this.table.reader(), () => this.table.takeIdBlock());
    const answers: (() => void)[] = [];
    for (const { command, resolve, reject } of group) {
      try {
        const result = await work.attempt(command);
        answers.push(() => resolve(result as never));
      } catch (error) {
        if (error instanceof UnavailableError) throw error;
        answers.push(() => reject(error));
      }
    }
    if (work.staged.size === 0) return answers;

    const staged = [...work.staged.values()];
    const change = this.outbox.prepare(
      staged.map((write) => this.table.writeOf(write)),
      work.events,
    );
    const firstHalf = group.slice(0, group.length / 2);
    if (firstHalf.length > 0 && !fitsOneTransaction(change)) return this.commitSome(firstHalf, race);
    try {
      if (await this.outbox.commit(change)) return answers;
    } catch (error) {
      if (error instanceof UnavailableError || firstHalf.length === 0) throw error;
      // The store has refused one command's write, which must not fail the others.
      return this.commitSome(firstHalf, race);
    }

    // A busy replica starts each group the moment that its last commits, and so would always be first.
    if (race % LOSSES_BEFORE_CUTTING_IN === 0) {
      await Promise.allSettled(staged.filter(({ version }) => version).map(({ key }) => this.table.outdate(key)));
    }
    return VERSION_CONFLICT;
  }
}
