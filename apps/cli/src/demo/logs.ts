/** Made-up logs and test reports. The demo uploads them, so each headline that it shows comes from the real extractor. */

export interface DemoFailure {
  readonly command: string;
  readonly output: string;
  /** The tests that fail, each as its class, its name and its message. */
  readonly tests?: readonly (readonly [string, string, string])[];
}

export const FLAKY_FAILURE: DemoFailure = {
  command: 'pytest tests/e2e',
  output: `collected 42 items

tests/e2e/test_checkout.py ........F.................................

=================================== FAILURES ===================================
_____________________________ test_guest_checkout ______________________________

    def test_guest_checkout(page):
        page.click("text=Pay now")
>       page.wait_for_url("**/thank-you", timeout=5000)
E       TimeoutError: Timeout 5000ms exceeded while waiting for "**/thank-you"

tests/e2e/test_checkout.py:58: TimeoutError
=========================== short test summary info ============================
FAILED tests/e2e/test_checkout.py::test_guest_checkout - TimeoutError: Timeout 5000ms exceeded
========================= 1 failed, 41 passed in 63.02s ========================`,
  tests: [
    [
      'tests.e2e.test_checkout',
      'test_guest_checkout',
      'TimeoutError: Timeout 5000ms exceeded while waiting for "**/thank-you"',
    ],
  ],
};

export const OUTAGE_FAILURE: DemoFailure = {
  command: 'demo-harbor/setup-toolchain@v3',
  output: `Resolving the toolchain for linux-x64
Found version 3.8.1 in the manifest
##[error]Error: Unable to locate executable file: harbor-install`,
};

export const FAILURES: Readonly<Record<'CI' | 'Deploy' | 'Nightly', readonly DemoFailure[]>> = {
  CI: [
    {
      command: './gradlew test',
      output: `> Task :compileJava
> Task :compileTestJava
> Task :test

RefundPolicyTest > roundsHalfACentUp() FAILED
    org.opentest4j.AssertionFailedError: expected: <0.01> but was: <0.00>
        at app//demo.harbor.RefundPolicyTest.roundsHalfACentUp(RefundPolicyTest.java:41)

RefundPolicyTest > refundsPartOfAnOrder() FAILED
    org.opentest4j.AssertionFailedError: expected: <12.35> but was: <12.34>
        at app//demo.harbor.RefundPolicyTest.refundsPartOfAnOrder(RefundPolicyTest.java:67)

214 tests completed, 2 failed

> Task :test FAILED

BUILD FAILED in 48s`,
      tests: [
        ['RefundPolicyTest', 'roundsHalfACentUp()', 'AssertionFailedError: expected: <0.01> but was: <0.00>'],
        ['RefundPolicyTest', 'refundsPartOfAnOrder()', 'AssertionFailedError: expected: <12.35> but was: <12.34>'],
      ],
    },
    {
      command: 'npm run typecheck',
      output: `> tsc --noEmit

src/session.ts(41,7): error TS2322: Type 'string | undefined' is not assignable to type 'string'.
  Type 'undefined' is not assignable to type 'string'.`,
    },
    {
      command: 'go build ./...',
      output: `go: downloading golang.org/x/sync v0.8.0
# harbor.example/internal/retry
internal/retry/backoff.go:27:14: undefined: jitterFraction`,
    },
    {
      command: 'npx eslint .',
      output: `src/components/Button.tsx
  12:10  error  'useMemo' is defined but never used  no-unused-vars

✖ 1 problem (1 error, 0 warnings)`,
    },
  ],
  Deploy: [
    {
      command: './scripts/migrate.sh production',
      output: `Applying 0141_add_refund_reason... done
Applying 0142_index_orders_by_customer...
ERROR: canceling statement due to lock timeout
STATEMENT: CREATE INDEX orders_by_customer ON orders (customer_id)`,
    },
    {
      command: 'docker compose pull',
      output: `Pulling app ...
Error response from daemon: manifest for registry.harbor.example/base/runtime:2.4 not found: manifest unknown`,
    },
    {
      command: 'kubectl rollout status deployment/app --timeout=120s',
      output: `Waiting for deployment "app" rollout to finish: 1 of 3 updated replicas are available...
error: deployment "app" exceeded its progress deadline`,
    },
  ],
  Nightly: [
    {
      command: 'cargo build --release',
      output: `   Compiling tokenizer v0.9.2
   Compiling indexer v1.14.0
error: failed to write target/release/deps/libindexer.rlib: No space left on device (os error 28)`,
    },
    {
      command: 'terraform plan -detailed-exitcode',
      output: `Initializing provider plugins...
╷
│ Error: Unsupported argument
│
│   on storage.tf line 18, in resource "bucket" "backups":
│   18:   versioning = true
│
│ An argument named "versioning" is not expected here.
╵`,
    },
  ],
};

export function buildLog({ command, output }: DemoFailure): string {
  const runStep = (run: string, printed: string): string => `##[group]Run ${run}\n${run}\n##[endgroup]\n${printed}`;
  return [
    runStep('actions/checkout@v4', 'Syncing repository\nChecking out the ref'),
    runStep('./scripts/install.sh', 'Restored the cache in 3.1 s\nEverything is up to date'),
    runStep(command, output),
    '##[error]Process completed with exit code 1.',
    'Post job cleanup.',
    'Cleaning up orphan processes\n',
  ].join('\n');
}

/** A report in CTRF, in which the failure's tests have failed or now pass. */
export function buildReport({ tests = [] }: DemoFailure, status: 'failed' | 'passed'): object {
  return {
    reportFormat: 'CTRF',
    results: { tests: tests.map(([suite, name, message]) => ({ suite, name, message, status })) },
  };
}
