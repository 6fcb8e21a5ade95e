/** The events of `go test -json`, one on each line. */
import * as z from 'zod';
import { mergeRetries } from './retries';
import type { ParsedReport, TestCase, TestStatus } from './test-report';

const STATUSES: Partial<Record<string, TestStatus>> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const eventSchema = z.object({
  Action: z.string(),
  Package: z.string(),
  Test: z.string().optional(),
  Output: z.string().optional(),
});

export function readGoTest(text: string): ParsedReport {
  const cases: TestCase[] = [];
  const output = new Map<string, string>();
  const packagesWithFailures = new Set<string>();
  for (const line of text.split('\n')) {
    const event = parseEvent(line);
    if (!event) continue;
    const name = event.Test ? `${event.Package}.${event.Test}` : event.Package;
    if (event.Output && !/^\s*(?:===|---) /.test(event.Output))
      output.set(name, (output.get(name) ?? '') + event.Output);

    const status = Object.hasOwn(STATUSES, event.Action) ? STATUSES[event.Action] : undefined;
    if (!status) continue;
    // A package that fails although none of its tests did has not compiled, or has crashed.
    if (event.Test || (status === 'failed' && !packagesWithFailures.has(event.Package))) {
      cases.push({ name, status, message: output.get(name) });
    }
    if (status === 'failed') packagesWithFailures.add(event.Package);
    output.delete(name);
  }
  return { cases: mergeRetries(cases), warnings: [] };
}

/** The compiler's own output stands between the events as plain text. */
function parseEvent(line: string): z.infer<typeof eventSchema> | undefined {
  try {
    return line.startsWith('{') ? eventSchema.safeParse(JSON.parse(line)).data : undefined;
  } catch {
    return undefined;
  }
}
