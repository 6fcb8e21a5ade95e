import { DIAGNOSIS_LIMITS } from '@crowsnest/contracts';
import type { LogResult } from './logs/explain-lines';
import { LogReader, type LogOptions } from './logs/log-reader';
import { readGitlabReport, readReport, reportTooLarge, type JobReport } from './reports/read-report';
import type { TestReport } from './reports/test-report';

/** What to make of a stream. It is plain data, so that it can be passed to a worker thread. */
export type ReadTask =
  | { readonly kind: 'log'; readonly options: LogOptions }
  | { readonly kind: 'report' }
  | { readonly kind: 'gitlabReport' };

export interface ReadResults {
  readonly log: LogResult;
  readonly report: TestReport;
  readonly gitlabReport: JobReport[];
}

export async function runReadTask(
  task: ReadTask,
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<ReadResults[ReadTask['kind']]> {
  if (task.kind === 'log') {
    const log = new LogReader(task.options);
    for await (const chunk of chunks) log.write(chunk);
    return log.finish();
  }
  const held: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    if ((length += chunk.length) > DIAGNOSIS_LIMITS.reportBytes) throw reportTooLarge();
    held.push(chunk);
  }
  const bytes = Buffer.concat(held.splice(0));
  return task.kind === 'report' ? readReport(bytes) : readGitlabReport(bytes);
}
