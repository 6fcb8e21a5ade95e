import { readFileSync } from 'node:fs';
import { DIAGNOSIS_LIMITS } from '@crowsnest/contracts';
import { buildJunitReport, buildZip, getTestDataPath } from '@crowsnest/testing';
import { describe, expect, it } from 'vitest';
import { hasName } from './name-set';
import { readReport } from './read-report';

const read = (text) => readReport(Buffer.from(text));
const counts = (passed, failed, skipped = 0, flaky = 0) => ({ passed, failed, skipped, flaky });
const testCase = (name, inside = '') => `<testcase classname="Cart" name="${name}">${inside}</testcase>`;
const FAILURE = '<failure message="3 is not 4"/>';

describe('each format', () => {
  it.each([
    [
      'JUnit XML',
      `<testsuites><testsuite>${testCase('adds')}${testCase('totals', FAILURE)}${testCase('later', '<skipped/>')}</testsuite></testsuites>`,
      'Cart.totals',
    ],
    [
      'TRX',
      '<TestRun xmlns="x"><Results><UnitTestResult testName="adds" outcome="Passed"/><UnitTestResult testId="2" testName="totals" outcome="Failed"><Output><ErrorInfo><Message>3 is not 4</Message></ErrorInfo></Output></UnitTestResult><UnitTestResult testName="later" outcome="NotExecuted"/></Results><TestDefinitions><UnitTest id="2"><TestMethod className="Cart, Shop"/></UnitTest></TestDefinitions></TestRun>',
      'Cart.totals',
    ],
    [
      'TAP',
      'TAP version 13\n# Subtest: Cart\n    ok 1 - adds\n    not ok 2 - totals\n      ---\n      message: 3 is not 4\n      ...\n    ok 3 - later # SKIP\n    1..3\nnot ok 1 - Cart\n1..1\n',
      'Cart › totals',
    ],
    [
      'CTRF',
      JSON.stringify({
        results: {
          tests: [
            { name: 'adds', status: 'passed' },
            { name: 'totals', suite: ['Cart'], status: 'failed', message: '3 is not 4' },
            { name: 'later', status: 'pending' },
          ],
        },
      }),
      'Cart.totals',
    ],
  ])('%s gives the counts, and the failed test with its message', async (_, text, name) => {
    const expected = {
      counts: counts(1, 1, 1),
      failures: [{ name, message: '3 is not 4', isFlaky: false }],
      warnings: [],
    };
    expect(await read(text)).toMatchObject(expected);
    expect(await readReport(Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'))).toMatchObject(expected);
  });
});

it('reads TAP as a terminal shows it, in colour and with padded lines', async () => {
  const lines = [
    'TAP version 13',
    '\x1b[31mnot ok 1 - totals\x1b[0m',
    '  ---',
    '  message: 3 is not 4',
    '  ...',
    '1..1',
  ];
  expect(await read(lines.map((line) => line.padEnd(40)).join('\n'))).toMatchObject({
    failures: [{ name: 'totals', message: '3 is not 4' }],
    warnings: [],
  });
});

describe('retries', () => {
  it.each([
    ['a failure and then a pass are one flaky test', 'shop', [FAILURE, ''], counts(0, 0, 0, 1)],
    ['a pass and then a failure are two tests with one name', 'shop', ['', FAILURE], counts(1, 1)],
    ['two passes are two tests with one name', 'shop', ['', ''], counts(2, 0)],
    ["pytest's empty case before a pass is a failed attempt", 'pytest', ['', '', ''], counts(0, 0, 0, 1)],
    ["pytest's empty case before a failure is not a pass", 'pytest', ['', FAILURE], counts(0, 1)],
    ["Surefire's flakyError passed in the end", 'shop', ['<flakyError/>'], counts(0, 0, 0, 1)],
    ["Surefire's rerunFailure did not", 'shop', [`${FAILURE}<rerunFailure/>`], counts(0, 1)],
  ])('%s', async (_, suite, results, expected) => {
    const xml = `<testsuite name="${suite}">${results.map((result) => testCase('totals', result)).join('')}</testsuite>`;
    expect((await read(xml)).counts).toEqual(expected);
  });
});

describe('bad input', () => {
  it('keeps what comes before a cut, and does not take the unfinished test for a pass', async () => {
    const report = await read(
      `<testsuite tests="9">${testCase('adds')}${testCase('totals', FAILURE)}<testcase classname="Cart" name="cut"><fail`,
    );
    expect(report).toMatchObject({ counts: counts(1, 1), warnings: [expect.stringContaining('cut off')] });
    expect(['Cart.adds', 'Cart.totals', 'Cart.cut'].map((name) => hasName(report.passed, name))).toEqual([
      true,
      false,
      false,
    ]);
  });

  it('expands no entity of a DTD', async () => {
    const dtd = '<!DOCTYPE testsuite [<!ENTITY a "boom"><!ENTITY b "&a;&a;"><!ENTITY file SYSTEM "package.json">]>';
    const { failures, warnings } = await read(
      `${dtd}<testsuite>${testCase('t', '<failure>&b; &file; &lt;</failure>')}</testsuite>`,
    );
    expect([failures[0].message, warnings.length]).toEqual(['&b; &file; <', 1]);
  });

  it('masks secrets and drops colours', async () => {
    const { failures } = await read(
      buildJunitReport({ 'uses https://a:hunter2@x.example': '\x1b[31mpassword=hunter2\x1b[0m' }),
    );
    expect(failures).toMatchObject([{ name: 'Cart.uses https://a:***@x.example', message: 'password=***' }]);
  });

  it('reads every report of a zip, and names the one that is damaged', async () => {
    const zip = await buildZip({
      'a/one.xml': buildJunitReport({ adds: null }),
      'two.xml': buildJunitReport({ totals: 'no' }).slice(0, -6),
      'coverage.xml': '<coverage/>',
      'shot.png': 'x',
    });
    expect(await readReport(zip)).toMatchObject({
      counts: counts(1, 1),
      warnings: [expect.stringMatching(/^two\.xml: .*cut off/)],
    });
  });

  it('refuses a zip that would unpack hugely, whether or not its index admits that', async () => {
    const zip = await buildZip({ 'big.xml': Buffer.alloc(100_000, ' ') });
    const withStatedSize = (size) => {
      const copy = Buffer.from(zip);
      copy.writeUInt32LE(size, copy.lastIndexOf('PK\x01\x02') + 24);
      return readReport(copy);
    };
    await expect(withStatedSize(DIAGNOSIS_LIMITS.unpackedBytes + 1)).rejects.toMatchObject({ isTooLarge: true });
    await expect(withStatedSize(10)).rejects.toThrow('damaged');
  });

  it.each([
    ['', 'empty'],
    ['<html></html>', 'not a test report'],
    ['{"results": {"tests": [', 'not valid JSON'],
    ['{"tests": 3}', 'no list of tests'],
  ])('refuses %j', async (text, reason) => {
    await expect(read(text)).rejects.toThrow(reason);
  });
});

const samples = getTestDataPath('data', 'test-reports');

(samples ? describe : describe.skip)('third-party reports (skipped without TEST_DATA_DIR)', () => {
  // docs/reference/diagnosis.md explains each of these.
  const DIFFERENT = {
    'enricomi/junit-xml-junit.multiresult.xml': counts(1, 2, 1),
    'enricomi/tst-disabled.xml': counts(6, 20, 5),
    'generated/playwright-default.xml': counts(2, 1, 1),
  };

  it('give their expected counts', async () => {
    const expectations = Object.entries(JSON.parse(readFileSync(`${samples}/expected.json`, 'utf8')));
    const [found, wanted] = [{}, {}];
    for (const [file, { truth, upstream, elements }] of expectations) {
      const report = await readReport(readFileSync(`${samples}/${file}`));
      const { testcase, failure = 0, error = 0, skipped = 0, flakyFailure = 0 } = elements ?? {};
      const expected =
        DIFFERENT[file] ??
        (truth && { flaky: 0, ...truth }) ??
        (upstream && counts(upstream.passed, upstream.failed + upstream.errors, upstream.skipped)) ??
        (testcase &&
          counts(testcase - failure - error - skipped - flakyFailure, failure + error, skipped, flakyFailure));
      if (expected) [found[file], wanted[file]] = [report.counts, expected];
    }
    expect(Object.keys(found).length).toBeGreaterThan(40);
    expect(found).toEqual(wanted);
  });
});
