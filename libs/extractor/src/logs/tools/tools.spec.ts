import { describe, expect, it } from 'vitest';
import { LogReader } from '../log-reader';

const CHATTER = Array.from({ length: 60 }, (_, index) => `step ${index} of the set-up is done`).join('\n');

function explain(output) {
  const reader = new LogReader();
  reader.write(Buffer.from(`${CHATTER}\n${output}\n`));
  return reader.finish().explanation;
}

describe('an error in the code', () => {
  it.each([
    [
      'tsc',
      "src/cart.ts(41,7): error TS2322: Type 'string' is not a number.\nnpm error Lifecycle script `build` failed",
      "src/cart.ts(41,7): error TS2322: Type 'string' is not a number.",
    ],
    [
      'webpack',
      "ERROR in ./src/app.js\nModule not found: Error: Can't resolve './cart'",
      "ERROR in ./src/app.js: Module not found: Error: Can't resolve './cart'",
    ],
    [
      'ESLint',
      "/home/runner/work/shop/shop/src/a.js\n  1:1  warning  Unexpected console  no-console\n  3:7  error  'x' is unused  no-unused-vars\n\n✖ 2 problems",
      "src/a.js: 3:7 error 'x' is unused no-unused-vars",
    ],
    [
      'Python',
      'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    import cart\nModuleNotFoundError: No module named \'cart\'',
      "ModuleNotFoundError: No module named 'cart'",
    ],
    [
      'Ruff',
      'F401 [*] `os` imported but unused\n --> cart.py:1:8\nFound 1 error.',
      'cart.py:1:8: F401 [*] `os` imported but unused',
    ],
    [
      'Maven',
      '[ERROR] COMPILATION ERROR :\n[ERROR] src/Cart.java:[4,9] cannot find symbol\n[INFO] BUILD FAILURE\n[ERROR] Failed to execute goal x:y (compile) on project shop: Compilation failure',
      'src/Cart.java:[4,9] cannot find symbol',
    ],
    [
      'Gradle',
      "* What went wrong:\nExecution failed for task ':spotlessCheck'.\n> The following files had format violations\nBUILD FAILED in 3s",
      "Execution failed for task ':spotlessCheck': The following files had format violations",
    ],
    [
      'Go',
      '# shop/cart\n./cart.go:12:2: undefined: total\nFAIL\tshop/cart [build failed]',
      './cart.go:12:2: undefined: total',
    ],
    [
      'Clippy',
      'error: unused variable: `x`\n --> src/main.rs:2:9\nerror: could not compile `shop` due to 1 previous error',
      'src/main.rs:2:9: error: unused variable: `x`',
    ],
    [
      'GCC',
      "cart.c:3:1: error: unknown type name 'foo'\ncart.c:9:1: error: expected ';'\nmake: *** [Makefile:4: cart.o] Error 1",
      "cart.c:3:1: error: unknown type name 'foo'",
    ],
    [
      'MSBuild',
      "Cart.cs(3,5): error CS0103: The name 'x' does not exist [/src/Shop.csproj]\nBuild FAILED.",
      "Cart.cs(3,5): error CS0103: The name 'x' does not exist",
    ],
    [
      'Ruby',
      "cart.rb:3:in `total': undefined method `sum' for nil (NoMethodError)\n\tfrom cart.rb:9",
      "cart.rb:3:in `total': undefined method `sum' for nil (NoMethodError)",
    ],
    [
      'BuildKit',
      '#8 2.113 ./cart.go:12:2: undefined: total\n#8 ERROR: process "/bin/sh -c go build" did not complete successfully: exit code: 1\nERROR: failed to solve: process "/bin/sh -c go build" did not complete successfully: exit code: 1',
      './cart.go:12:2: undefined: total',
    ],
  ])('from %s', (_, output, headline) => {
    expect(explain(output)).toMatchObject({ headline, category: 'code', signature: null });
  });
});

describe('a failed test', () => {
  it.each([
    [
      'Jest',
      'FAIL src/cart.test.js\n  ● Cart › adds up\n\n    expect(received).toBe(expected)\n\nTests: 1 failed, 3 passed',
      'Cart › adds up',
      'expect(received).toBe(expected)',
    ],
    [
      'Vitest',
      ' FAIL  cart.test.ts > Cart > adds up\nAssertionError: expected 3 to be 4',
      'cart.test.ts > Cart > adds up',
      'AssertionError: expected 3 to be 4',
    ],
    [
      'Playwright',
      '  1) [chromium] › cart.spec.ts:3:5 › adds up ──────\n\n    Error: expected 4',
      '[chromium] › cart.spec.ts:3:5 › adds up',
      'Error: expected 4',
    ],
    [
      'pytest',
      '____ test_total ____\n    def test_total():\n>       assert 3 == 4\nE       assert 3 == 4\nFAILED tests/test_cart.py::test_total - assert 3 == 4',
      'tests/test_cart.py::test_total',
      'assert 3 == 4',
    ],
    [
      'unittest',
      'FAIL: test_total (tests.CartTest)\n------\nTraceback (most recent call last):\nAssertionError: 3 != 4\nFAILED (failures=1)',
      'test_total (tests.CartTest)',
      'AssertionError: 3 != 4',
    ],
    [
      'Surefire',
      '[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! -- in shop.CartTest\n[ERROR] shop.CartTest.addsUp -- Time elapsed: 0.01 s <<< FAILURE!\njava.lang.AssertionError: 3\n[ERROR]   CartTest.addsUp:41 3',
      'shop.CartTest.addsUp',
      'java.lang.AssertionError: 3',
    ],
    [
      'Gradle',
      'CartTest > addsUp() FAILED\n    java.lang.AssertionError: 3\n> Task :test FAILED',
      'CartTest > addsUp()',
      'java.lang.AssertionError: 3',
    ],
    [
      'Go with -v',
      '=== RUN   TestTotal\n    cart_test.go:9: got 3\n--- FAIL: TestTotal (0.00s)\n=== RUN   TestTax\n    tax_test.go:4: fine\n--- PASS: TestTax (0.00s)\nFAIL',
      'TestTotal',
      'TestTotal: cart_test.go:9: got 3',
    ],
    [
      'Jest under Turborepo',
      'web:test:   ● Cart › adds up\nweb:test: \nweb:test:     expect(received).toBe(expected)',
      'Cart › adds up',
      'adds up: expect(received)',
    ],
    ['Go', '--- FAIL: TestTotal (0.00s)\n    cart_test.go:9: got 3\nFAIL', 'TestTotal', 'cart_test.go:9: got 3'],
    [
      'Cargo',
      "test cart::adds ... FAILED\n---- cart::adds stdout ----\nthread 'cart::adds' panicked at src/cart.rs:9:5:\nassertion failed: 3 == 4\ntest result: FAILED.",
      'cart::adds',
      'assertion failed: 3 == 4',
    ],
    [
      'VSTest',
      '  Failed Shop.CartTests.AddsUp [12 ms]\n  Error Message:\n   Assert.Equal() Failure',
      'Shop.CartTests.AddsUp',
      'Assert.Equal() Failure',
    ],
    [
      'Minitest',
      'Failure:\nCartTest#test_total [test/cart_test.rb:9]:\nExpected: 4',
      'CartTest#test_total',
      'Expected: 4',
    ],
    [
      'PHPUnit',
      'There was 1 failure:\n\n1) Shop\\CartTest::testTotal\nFailed asserting that 3 is 4.',
      'Shop\\CartTest::testTotal',
      'Failed asserting that 3 is 4.',
    ],
  ])('in %s is named once, with its message', (_, output, name, message) => {
    const { failedTests, headline, category } = explain(output);
    expect([failedTests, category]).toEqual([[name], 'code']);
    expect(headline).toContain(message);
  });

  it("in Mocha has its suites' names, and a numbered list is no test", () => {
    const output = '  1) Cart\n       total\n         adds up:\n     AssertionError: expected 3 to equal 4';
    expect(explain(output).failedTests).toEqual(['Cart total adds up:']);
    expect(explain('To fix this:\n1) Install the tool\n2) Run it again').failedTests).toEqual([]);
  });

  it('is not one that passes with a frightening name, or is yet to do', () => {
    const output =
      '✓ throws an Error: connection refused\nnot ok 3 - later # TODO\ntest fails_on_error ... ok\nnothing to deploy';
    expect(explain(output)).toMatchObject({ failedTests: [], headline: 'nothing to deploy', category: 'unknown' });
  });
});

describe('the infrastructure', () => {
  it.each([
    [
      'npm error network request to https://npm.acme.example/left-pad failed, reason: getaddrinfo ENOTFOUND npm.acme.example',
      'host:npm.acme.example',
    ],
    ['curl: (6) Could not resolve host: NPM.acme.example', 'host:npm.acme.example'],
    ['dial tcp: lookup npm.acme.example on 127.0.0.53:53: no such host', 'host:npm.acme.example'],
    ['java.net.UnknownHostException: npm.acme.example: Name or service not known', 'host:npm.acme.example'],
    [
      "fatal: unable to access 'https://bot:hunter2hunter2@git.acme.example/a.git/': The requested URL returned error: 503",
      'host:git.acme.example',
    ],
    [
      "HTTPSConnectionPool(host='pypi.acme.example', port=443): Max retries exceeded with url: /simple/",
      'host:pypi.acme.example',
    ],
    ['Error response from daemon: manifest for node:23-alpine not found: manifest unknown', 'image:node:23-alpine'],
    [
      'ERROR: failed to solve: node:23-alpine: failed to resolve source metadata for docker.io/library/node:23-alpine: not found',
      'image:node:23-alpine',
    ],
    ['Unable to resolve action `acme/setup@v3`, unable to find version `v3`', 'action:acme/setup@v3'],
    ['No runner matching the specified labels was found: gpu-large', 'runner:gpu-large'],
    ['write /tmp/x: no space left on device', null],
    ['curl: (7) Failed to connect to localhost port 5432: Connection refused', null],
    [
      'ERROR: Job failed (system failure): timed out waiting for pod. Check https://docs.gitlab.com/runner/ for more',
      null,
    ],
  ])('is at fault in: %s', (line, signature) => {
    expect(explain(line)).toMatchObject({ category: 'infrastructure', categoryLine: 61, signature });
  });

  it.each([
    [
      'a retry that worked',
      'warning: spurious network error (2 tries remaining): Could not resolve host: crates.io\nsrc/a.c:1:1: error: expected ;',
    ],
    [
      'an error that a later one follows',
      'curl: (6) Could not resolve host: stats.example\nsrc/a.c:1:1: error: expected ;',
    ],
    ["a test's own server", '● Cart › saves\n  Error: connect ECONNREFUSED 127.0.0.1:5432\nTests: 1 failed'],
  ])('is not blamed for %s', (_, output) => {
    expect(explain(output)).toMatchObject({ category: 'code', signature: null });
  });

  it('is blamed when an installer calls a package missing that it could not download', () => {
    const output = [
      "WARNING: Retrying (Retry(total=0)) after connection broken by 'NewConnectionError(': Failed to establish a new connection: [Errno -2] Name or service not known')': /simple/flask/",
      'ERROR: Could not find a version that satisfies the requirement flask==3.0.0 (from versions: none)',
      'ERROR: No matching distribution found for flask==3.0.0',
    ];
    expect(explain(output.join('\n'))).toMatchObject({ category: 'infrastructure', signature: null });
    expect(explain(output.slice(1).join('\n'))).toMatchObject({ category: 'code', signature: 'package:flask@3.0.0' });
  });
});

it.each([
  ['npm error notarget No matching version found for @acme/ui@^9.1.0.', 'package:@acme/ui@^9.1.0'],
  [
    '[ERROR] Failed to execute goal on project shop: Could not find artifact com.acme:ui:jar:9.1.0 in central',
    'package:com.acme:ui@9.1.0',
  ],
  ['go: example.com/ui@v9.1.0: invalid version: unknown revision v9.1.0', 'package:example.com/ui@v9.1.0'],
  ['AssertionError: expected https://acme.example/ to connect', null],
])('the signature of "%s" is %s', (line, signature) => {
  expect(explain(line).signature).toBe(signature);
});
