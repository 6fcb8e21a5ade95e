import { DocumentStore, Dynamo } from '@crowsnest/dynamo';
import {
  DiagnosisEntities,
  diagnosisKeys,
  fetchTaskSchema,
  type FetchTask,
  type ItemKey,
  type TaskQueue,
} from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { uniqBy } from 'es-toolkit';

@Injectable()
export class TasksStore {
  private readonly documents: DocumentStore<FetchTask>;

  constructor(dynamo: Dynamo, { table }: DiagnosisEntities) {
    this.documents = new DocumentStore(dynamo, table, fetchTaskSchema);
  }

  add(tasks: readonly FetchTask[]): Promise<void> {
    return this.documents.commitEach(
      uniqBy(tasks, ({ id }) => id).map((task) => this.documents.put(toKey(task), task)),
    );
  }

  /** The first to be due come first. */
  async list(queue: TaskQueue, limit: number): Promise<FetchTask[]> {
    return (await this.documents.list(diagnosisKeys.tasks(queue), {}, limit)).map(({ value }) => value);
  }

  async finish(task: FetchTask, retry?: FetchTask): Promise<void> {
    await this.documents.commit(
      this.documents.delete(toKey(task)),
      ...(retry ? [this.documents.put(toKey(retry), retry)] : []),
    );
  }
}

function toKey({ queue, dueAt, id }: FetchTask): ItemKey {
  return diagnosisKeys.task(queue, dueAt, id);
}
