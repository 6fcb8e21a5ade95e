export { explainStream, type StreamResult } from './explain-stream';
export type { LogResult } from './logs/explain-lines';
export { LogReader, type LogOptions } from './logs/log-reader';
export { checkRulePattern, type LogRule } from './logs/log-rules';
export { explainReport } from './reports/explain-report';
export { readReport, REPORT_TOO_LARGE } from './reports/read-report';
export { ReportError, type TestFailure, type TestReport } from './reports/test-report';
export { toSafeLine } from './safe-text';
