import { DIAGNOSIS_LIMITS, type Explanation, type TestCounts } from '@crowsnest/contracts';
import { LogReader, type LogOptions } from './logs/log-reader';
import { BYTES_TO_DETECT_FORMAT, detectReportFormat } from './reports/detect-format';
import { explainReport } from './reports/explain-report';
import { readReport, reportTooLarge } from './reports/read-report';
import type { TestFailure } from './reports/test-report';

export interface StreamResult extends Explanation {
  /** Only a test report has these two. */
  readonly tests?: TestCounts;
  readonly failures?: readonly TestFailure[];
}

/** Explains a log or a test report, whichever the bytes turn out to be. */
export async function explainStream(stream: AsyncIterable<Buffer>, options: LogOptions = {}): Promise<StreamResult> {
  const log = new LogReader(options);
  let held: Buffer[] | undefined = [];
  let length = 0;
  for await (const chunk of stream) {
    const wasDetected = length >= BYTES_TO_DETECT_FORMAT;
    length += chunk.length;
    if (!held) {
      log.write(chunk);
      continue;
    }
    held.push(chunk);
    if (length > DIAGNOSIS_LIMITS.reportBytes) throw reportTooLarge();
    if (!wasDetected && length >= BYTES_TO_DETECT_FORMAT && !detectReportFormat(Buffer.concat(held))) {
      log.write(Buffer.concat(held));
      held = undefined;
    }
  }

  const bytes = Buffer.concat(held ?? []);
  if (detectReportFormat(bytes)) {
    const report = await readReport(bytes);
    return { ...explainReport(report), tests: report.counts, failures: report.failures };
  }
  log.write(bytes);
  return log.finish().explanation;
}
