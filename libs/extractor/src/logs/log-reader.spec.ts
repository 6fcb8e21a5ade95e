import { describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { TAIL_LINES } from './line-buffer';
import { LogReader } from './log-reader';
import { checkRulePattern } from './log-rules';

function read(chunks, options) {
  const reader = new LogReader(options);
  for (const chunk of [chunks].flat()) reader.write(Buffer.from(chunk));
  return reader.finish();
}
const explain = (lines, options) => read([lines].flat().join('\n'), options).explanation;
const filler = (count, text = 'compiled module') => Array.from({ length: count }, (_, index) => `${text} ${index}`);

const ERROR = "src/cart.ts(41,7): error TS2322: Type 'string' is not assignable to type 'number'.";
const DECOY = "src/old.ts(1,1): error TS1005: ';' expected.";
const PROMPT = '\x1b[32;1m$ ';
const section = (name) => `section_start:1700000000:${name}\r\x1b[0K\x1b[0K${name}`;

const LOGS = {
  GitHub: [
    '##[group]Run npm run lint || true',
    '##[endgroup]',
    DECOY,
    '##[group]Run npm run build',
    'npm run build',
    'env:',
    '  HINT: error TS1: no',
    '##[endgroup]',
    `\x1b[31m${ERROR}\x1b[0m`,
    '##[error]Process completed with exit code 2.',
    'Post job cleanup.',
    ...filler(50),
    DECOY,
  ].map((line, index) => `${index ? '' : '\ufeff'}2026-12-01T09:30:00.1234567Z ${line}\r`),
  'gh run view': [
    '##[group]Run npm run build',
    '##[endgroup]',
    `^[[31m${ERROR}^[[0m`,
    '##[error]Process completed with exit code 2.',
  ].map((line) => `build\tBuild\t2026-12-01T09:30:00.1234567Z ${line}`),
  GitLab: [
    section('step_script'),
    `${PROMPT}npm run lint || true\x1b[0;m`,
    DECOY,
    `${PROMPT}npm run build\x1b[0;m`,
    ERROR,
    section('after_script'),
    `${PROMPT}./report\x1b[0;m`,
    DECOY,
    ...filler(50),
    '\x1b[31;1mERROR: Job failed: exit code 2',
  ],
  Travis: [
    'travis_time:start:01\r\x1b[0K$ npm run lint',
    DECOY,
    '\x1b[32;1mThe command "npm run lint" exited with 0.\x1b[0m',
    'travis_time:start:02\r\x1b[0K$ npm run build',
    ERROR,
    '\x1b[31;1mThe command "npm run build" exited with 2.\x1b[0m',
    'travis_time:start:03\r\x1b[0K$ ./report',
    DECOY,
    ...filler(50),
    'The command "./report" exited with 0.',
    'Done. Your build exited with 1.',
  ],
  Buildkite: [
    '~~~ Preparing working directory',
    DECOY,
    '+++ npm run build',
    ERROR,
    '^^^ +++',
    '🚨 Error: The command exited with status 2',
    '~~~ Running global pre-exit hook',
    DECOY,
    ...filler(50),
  ].map((line) => `\x1b_bk;t=1700000000000\x07${line}`),
};

describe('step marks', () => {
  it.each(Object.entries(LOGS))('of %s confine the excerpt to the failed step', (_, lines) => {
    const line = 1 + lines.findIndex((text) => text.includes(ERROR));
    const { excerpt, step, ...explanation } = explain(lines);
    expect(explanation).toMatchObject({ headline: ERROR, keyLine: line, category: 'code' });
    expect(step).toMatch(/npm run build$/);
    expect(excerpt).toContainEqual({ line, text: ERROR });
    expect(excerpt.filter(({ text }) => /old\.ts|compiled|HINT/.test(text))).toEqual([]);
  });

  it('join the lines that a newer GitLab runner has broken', () => {
    const stamp = (mark, text) => `2026-12-01T09:30:00.123456Z 01O${mark}${text}`;
    const lines = [
      stamp(' ', 'section_start:1:step_script\r'),
      stamp('+', `${PROMPT}tsc`),
      stamp(' ', ERROR.slice(0, 20)),
      stamp('+', ERROR.slice(20)),
    ];
    expect(explain(lines)).toMatchObject({ headline: ERROR, keyLine: 3, step: 'tsc' });
  });

  it("blame the infrastructure if GitLab's job never reached its script", () => {
    const lines = [section('get_sources'), 'Fetching changes...', 'ERROR: Job failed: exit code 1'];
    expect(explain(lines).category).toBe('infrastructure');
  });

  it("pass over Travis's repetition of a command, but not over what a retry prints", () => {
    const lines = [
      'travis_time:start:01\r\x1b[0K$ if true; then',
      'The command "./check" failed. Retrying, 2 of 3.',
      'The changelog has no entry for 2.4',
      'The command "if true; then',
      '  travis_retry ./check',
      'fi',
      '" exited with 1.',
    ];
    expect(explain(lines).headline).toBe('The changelog has no entry for 2.4');
  });

  it("prefer a Python exception to the line that raised it, which GitHub's problem matcher marks", () => {
    const lines = [
      '##[group]Run ./check',
      '##[endgroup]',
      "##[error]    raise TypeError(f'{n} is odd')",
      'TypeError: 3 is odd',
    ];
    expect(explain([...lines, '##[error]Process completed with exit code 1.']).headline).toBe('TypeError: 3 is odd');
  });

  it('name a step that fails without a word', () => {
    const lines = ['##[group]Run test -f dist/app.js', '##[endgroup]', '##[error]Process completed with exit code 1.'];
    expect(explain(lines).headline).toBe('`Run test -f dist/app.js` failed: Process completed with exit code 1.');
  });

  it("prefer an unknown tool's last words to the exit code", () => {
    const lines = [
      '##[group]Run ./check',
      '##[endgroup]',
      'The changelog has no entry for 2.4',
      '##[error]Process completed with exit code 1.',
    ];
    expect(explain(lines)).toMatchObject({ headline: 'The changelog has no entry for 2.4', category: 'unknown' });
  });
});

describe('any input', () => {
  it('gives the same result however it is cut into chunks, and in UTF-16', () => {
    const text = [...LOGS.GitLab, 'ünï 🚀'].join('\n');
    const [bytes, whole] = [Buffer.from(text), read(text)];
    const property = fc.property(fc.array(fc.nat(bytes.length)), (cuts) => {
      const ends = [0, ...cuts.sort((a, b) => a - b), bytes.length];
      expect(read(ends.slice(1).map((end, index) => bytes.subarray(ends[index], end)))).toEqual(whole);
    });
    fc.assert(property, { seed: 20_261_229, numRuns: 50 });
    expect(read([Buffer.from(`\ufeff${text}`, 'utf16le')])).toEqual(whole);
  });

  it('gives at most 30 short lines in order, with no control characters', () => {
    const piece = fc.oneof(
      fc.constantFrom(...Object.values(LOGS).flat(), '\n', '\r', '\x1b]8;;x\x07', '\u202e'),
      fc.string({ unit: 'binary' }),
    );
    const property = fc.property(
      fc.array(piece, { maxLength: 80, size: 'max' }),
      fc.constantFrom('', '\n'),
      (pieces, glue) => {
        const { headline, excerpt, keyLine } = read(pieces.join(glue)).explanation;
        const numbers = excerpt.map(({ line }) => line);
        expect(numbers).toEqual([...new Set(numbers)].sort((a, b) => a - b).slice(0, 30));
        if (keyLine !== null) expect(numbers).toContain(keyLine);
        for (const text of [headline ?? '', ...excerpt.map((line) => line.text)])
          expect(text).toMatch(/^(?:[^\p{Cc}\u202e]|\t){0,400}$/u);
      },
    );
    fc.assert(property, { seed: 20_261_229, numRuns: 200 });
  });

  it('keeps an error that is far from the end of a long log, with its true line number', () => {
    const lines = [...filler(TAIL_LINES), ERROR, ...filler(3 * TAIL_LINES)];
    expect(explain(lines)).toMatchObject({ headline: ERROR, keyLine: TAIL_LINES + 1 });
  });

  it('shows the start of a huge line, and the last state of a progress bar', () => {
    const chunks = [
      ERROR,
      ...Array(20).fill('x'.repeat(65_536)),
      '\n',
      ...filler(3_000, '\rdownloading'),
      '\rdownloaded\r\n',
    ];
    expect(read(chunks).explanation.excerpt).toEqual([
      { line: 1, text: `${ERROR.padEnd(399, 'x')}…` },
      { line: 2, text: 'downloaded' },
    ]);
  });

  it('skips binary bytes, and says so', () => {
    const { excerpt, warnings } = read([Buffer.from(Array(200).fill([0, 1, 0x9c]).flat()), `\n${ERROR}`]).explanation;
    expect([excerpt, warnings]).toEqual([
      [{ line: 2, text: ERROR }],
      ['Parts of the log are not text, and were skipped.'],
    ]);
  });

  it('explains nothing if it is blank', () => {
    expect(explain(' \n\n')).toMatchObject({ headline: null, excerpt: [], category: 'unknown' });
  });

  it('has its secrets masked wherever they come out', () => {
    const token = `ghp_${'a1B2'.repeat(9)}`;
    const key = ['-----BEGIN RSA PRIVATE KEY-----', 'MIIEow'.repeat(10), 'c2hvcnQ=', '-----END RSA PRIVATE KEY-----'];
    const lines = [
      `##[group]Run deploy --token ${token}`,
      '##[endgroup]',
      ...key,
      `● logs in with ${token}`,
      `bad token ${token}`,
    ];
    expect(JSON.stringify(explain(lines))).not.toMatch(/a1B2|MIIEow|c2hvcnQ/);
  });
});

describe('an earlier log of the job', () => {
  const usual = 'ERROR: the metrics agent is not running';
  const failing = ['ERROR: the bucket is locked', usual];

  it('makes its lines count for less', () => {
    expect(explain(failing).headline).toBe(usual);
    expect(explain(failing, { baseline: read(`${usual}\ndone`).fingerprints }).headline).toBe(failing[0]);
  });

  it('does not hide a failure that repeats', () => {
    const log = [...filler(60, 'could not warm cache'), ...filler(60), 'ERROR: the bucket is locked'].join('\n');
    const first = read(log);
    expect(read(log, { baseline: first.backgroundFingerprints }).explanation.headline).toBe(first.explanation.headline);
  });
});

describe('a rule', () => {
  const rules = [{ id: 'r1', pattern: '(?i)licen[sc]e seat', title: 'License server', category: 'infrastructure' }];

  it('goes before every built-in pattern, and is a signature', () => {
    expect(explain(['No free License seat', ERROR], { rules })).toMatchObject({
      headline: 'License server: No free License seat',
      category: 'infrastructure',
      signature: 'rule:r1',
    });
  });

  it('is not applied to a step that passed', () => {
    expect(
      explain(['##[group]Run a', '##[endgroup]', 'took a license seat', ...LOGS['gh run view']], { rules }).headline,
    ).toBe(ERROR);
  });

  it('ends on input that makes a backtracking engine run for ever', () => {
    const hostile = [{ ...rules[0], pattern: '^(a+)+$' }];
    expect(explain(`${'a'.repeat(200)}!`, { rules: hostile }).signature).toBeNull();
  });

  it.each([
    ['(', /not a valid RE2/],
    ['a(?=b)', /lookarounds/],
    ['x*', /every log/],
    ['(a{50}){20}b{900}', /too complex/],
  ])('%s is refused', (pattern, reason) => {
    expect(checkRulePattern(pattern)).toMatch(reason);
  });
});

describe('a failure in the step of a shared action', () => {
  function getSignature(action, output) {
    const reader = new LogReader({});
    reader.write(
      Buffer.from(`##[group]Run ${action}\nwith:\n  version: 3\n##[endgroup]\n${output}\nPost job cleanup.\n`),
    );
    return reader.finish().explanation.signature;
  }

  it.each([
    [
      'Acme/setup-toolchain@v3',
      "##[error]TypeError: Cannot read properties of undefined (reading 'url')",
      'action:acme/setup-toolchain@v3',
    ],
    [
      'gradle/actions/setup-gradle@v4',
      '##[error]The cache service has changed',
      'action:gradle/actions/setup-gradle@v4',
    ],
    ['acme/setup-toolchain@v3', '##[error]getaddrinfo ENOTFOUND mirror.example', 'host:mirror.example'],
    ['acme/setup-toolchain@v3', '##[error]No space left on device', null],
    ['acme/ci@v3', 'src/cart.c:4:1: error: unknown type name\n##[error]Process completed with exit code 1.', null],
    ['golangci/golangci-lint-action@v6', '##[error]issues found', null],
    ['cypress-io/github-action@v6', '##[error]Could not find Cypress test run results', null],
    ['actions/setup-node@v4', '##[error]Dependencies lock file is not found', null],
    ['./.github/actions/setup', '##[error]No such toolchain', null],
    ['npx acme/tool@v3', '##[error]No such toolchain', null],
  ])('%s with %j has the signature %s', (action, output, signature) => {
    expect(getSignature(action, output)).toBe(signature);
  });
});

describe('a signature', () => {
  const HOST = 'nexus.acme.example';
  const PIP_RETRY =
    "WARNING: Retrying (Retry(total=0, connect=None)) after connection broken by 'NewConnectionError('Name or service not known')': /simple/requests/";

  it.each([
    [`error An unexpected error occurred: "https://${HOST}/a.tgz: ESOCKETTIMEDOUT".`, `host:${HOST}`],
    [`error Error: https://${HOST}/a.tgz: Request failed "503 Service Unavailable"`, `host:${HOST}`],
    [`go: example.com/a@v0.9.1: reading https://${HOST}/a/@v/v0.9.1.mod: 502 Bad Gateway`, `host:${HOST}`],
    [`error NU1301: Unable to load the service index for source https://${HOST}/v3/index.json.`, `host:${HOST}`],
    [
      `Looking in indexes: https://${HOST}/simple\n${PIP_RETRY}\nERROR: No matching distribution found for requests==2.31.0`,
      `host:${HOST}`,
    ],
    [
      'ERROR: failed to solve: failed to resolve source metadata for docker.io/library/node:20: 429 Too Many Requests',
      'host:registry-1.docker.io',
    ],
    [
      "Unable to find image 'ghcr.io/acme/base:1.2' locally\ndocker: Error response from daemon: manifest unknown.",
      'image:ghcr.io/acme/base:1.2',
    ],
    ['ERROR: failed to solve: acme/base:1.2: docker.io/acme/base:1.2: not found', 'image:acme/base:1.2'],
    [
      'go: example.com/lib@v1.2.3: reading example.com/lib/go.mod at revision v1.2.3: unknown revision v1.2.3',
      'package:example.com/lib@v1.2.3',
    ],
    [
      '➤ YN0082: │ @acme/ui@npm:^4.2.0: No candidates found\n➤ YN0000: · Failed with errors in 0s 300ms',
      'package:@acme/ui@^4.2.0',
    ],
    ['Unable to resolve action acme/setup@v3, unable to find version v3', 'action:acme/setup@v3'],
    ['Unable to resolve action acme/setup, repository not found', 'action:acme/setup'],
    ['docker: Error response from daemon: pull access denied for app, repository does not exist', null],
    ['E: Failed to fetch http://archive.ubuntu.com/pool/systemd-resolved_255_amd64.deb  404  Not Found', null],
    ['Error: dial tcp 169.254.1.1:80: connect: connection timed out', null],
  ])('of %j is %s', (output, signature) => {
    const reader = new LogReader({});
    reader.write(Buffer.from(`starting\n${output}\n`));
    expect(reader.finish().explanation.signature).toBe(signature);
  });
});
