import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import type { LogRule, StreamResult } from '@crowsnest/extractor';
import { errorCode, errorMessage } from '@crowsnest/utils';
import type { Command } from 'commander';
import { CliError, ExitCode } from '../output/cli-error';
import { formatExplanation } from '../output/format-explanation';
import { printResult, type JsonOption } from '../output/print';
import { collect } from './options';

interface ExplainOptions extends JsonOption {
  readonly baseline?: string[];
  readonly rule?: string[];
}

export function addExplainCommand(program: Command): void {
  program
    .command('explain')
    .description('find the failure in CI logs or test reports; needs no server')
    .argument('[files...]', 'logs, test reports or zips of reports; - or nothing is standard input')
    .option('--baseline <file>', 'an earlier log of the same job, whose lines count for less (repeatable)', collect)
    .option('--rule <pattern>', "try a log rule's pattern (repeatable)", collect)
    .option('--json', 'print a JSON array')
    .action(explain);
}

async function explain(paths: string[], options: ExplainOptions): Promise<void> {
  if (paths.length === 0 && process.stdin.isTTY) {
    throw new CliError(ExitCode.usage, 'Give a file or pipe a log in, as in: npm test 2>&1 | crowsnest explain');
  }
  const { explainStream } = await import('@crowsnest/extractor');
  const logOptions = { baseline: await readBaseline(options.baseline ?? []), rules: await toRules(options.rule ?? []) };

  const results: (StreamResult & { file: string })[] = [];
  const errors: CliError[] = [];
  for (const file of paths.length > 0 ? paths : ['-']) {
    try {
      results.push({ file, ...(await readFile(file, (stream) => explainStream(stream, logOptions))) });
    } catch (error) {
      if (!(error instanceof CliError)) throw error;
      errors.push(error);
    }
  }
  const lines = results.flatMap((result, index) => [
    ...(paths.length > 1 ? [...(index > 0 ? [''] : []), `==> ${result.file} <==`] : []),
    ...formatExplanation(result),
  ]);
  if (results.length > 0) printResult(options, results, lines);
  if (errors[0]) throw new CliError(errors[0].exitCode, errors.map(({ message }) => message).join('\n'));
}

async function readBaseline(files: readonly string[]): Promise<number[]> {
  const { LogReader } = await import('@crowsnest/extractor');
  const baseline: number[] = [];
  for (const file of files) {
    const log = new LogReader();
    await readFile(file, (stream) => stream.forEach((chunk: Buffer) => log.write(chunk)));
    baseline.push(...log.finish().fingerprints);
  }
  return baseline;
}

async function toRules(patterns: readonly string[]): Promise<LogRule[]> {
  const { checkRulePattern } = await import('@crowsnest/extractor');
  return patterns.map((pattern, index) => {
    const fault = checkRulePattern(pattern);
    if (fault) throw new CliError(ExitCode.usage, `The pattern ${pattern} ${fault}.`);
    return { id: String(index + 1), pattern, title: `Rule ${index + 1}`, category: 'unknown' };
  });
}

async function readFile<T>(file: string, read: (stream: Readable) => Promise<T>): Promise<T> {
  const { ReportError } = await import('@crowsnest/extractor');
  try {
    return await read(file === '-' ? process.stdin : createReadStream(file));
  } catch (error) {
    if (!(error instanceof ReportError) && !errorCode(error)) throw error;
    throw new CliError(
      error instanceof ReportError ? ExitCode.failed : ExitCode.usage,
      `Cannot read ${file}: ${errorMessage(error)}`,
    );
  }
}
