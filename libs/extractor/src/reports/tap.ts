import { stripVTControlCharacters } from 'node:util';
import { Parser, type Result } from 'tap-parser';
import * as z from 'zod';
import { joinMessage, type ParsedReport, type TestCase } from './test-report';

const text = z.string().optional().catch(undefined);
const diagnosticsSchema = z.object({ message: text, error: text, diff: text, stack: text }).catch({});

export function readTap(tap: string): ParsedReport {
  const cases: TestCase[] = [];
  const warnings: string[] = [];

  /** A suite's own result follows its subtests, and counts only if it failed although they did not. */
  const listen = (parser: Parser, path: readonly string[]): void => {
    let firstSubtest: number | undefined;
    parser.on('child', (child: Parser) => {
      firstSubtest = cases.length;
      listen(child, child.name ? [...path, child.name] : path);
    });
    parser.on('assert', (result: Result) => {
      const subtests = cases.slice(firstSubtest ?? cases.length);
      const test = toTestCase(result, path);
      const isExplained = test.status !== 'failed' || subtests.some(({ status }) => status === 'failed');
      if (subtests.length === 0 || !isExplained) cases.push(test);
      firstSubtest = undefined;
    });
  };

  const parser = new Parser();
  listen(parser, []);
  // TAP is often saved from a terminal, with its colours and padded lines.
  const lines = stripVTControlCharacters(tap).split('\n');
  parser.end(lines.map((line) => `${line.trimEnd()}\n`).join(''));
  const { bailout, plan, count } = parser.results ?? {};
  if (bailout) warnings.push(`The run bailed out${bailout === true ? '.' : `: ${bailout}`}`);
  else if ((plan?.end ?? Infinity) > (count ?? 0)) warnings.push('The run ended before all of its tests had reported.');
  return { cases, warnings };
}

function toTestCase({ ok, id, name, skip, todo, diag }: Result, path: readonly string[]): TestCase {
  const { message, error, diff, stack } = diagnosticsSchema.parse(diag);
  return {
    name: [...path, name || `test ${id}`].join(' › '),
    status: skip || todo ? 'skipped' : ok ? 'passed' : 'failed',
    message: joinMessage(message ?? error ?? diff, stack),
  };
}
