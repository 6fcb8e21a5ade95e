/** Builds JUnit XML with the class `Cart`. A test passes if it has no message, and is flaky if that is `flaky`. */
export function buildJunitReport(messages: Readonly<Record<string, string | null>>): string {
  const cases = Object.entries(messages).map(([name, message]) => {
    const result =
      message === null ? '' : `<${message === 'flaky' ? 'flakyFailure' : 'failure'} message="${message}"/>`;
    return `<testcase classname="Cart" name="${name}">${result}</testcase>`;
  });
  return `<?xml version="1.0"?>\n<testsuite name="shop">\n${cases.join('\n')}\n</testsuite>\n`;
}
