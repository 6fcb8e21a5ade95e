import { decodeText } from '@crowsnest/contracts';
import { describe, expect, it } from 'vitest';
import { ConfigFile } from './config-file';

const CLEAN = `# Ours
policy:
  - repo: acme/*
    autoResolve: true
channels:
  - name: builds
    kind: slack
    url: \${HOOK}
    events:
      - broke
`;
const HOOK = 'https://hooks.example/a#b: {c}';
const read = (text, environment = { HOOK }) => new ConfigFile('f.yaml', text, environment).config;

function getErrors(text, environment) {
  try {
    read(text, environment);
  } catch ({ message }) {
    return message.split('\n').slice(0, -1);
  }
  return [];
}

describe('a configuration file', () => {
  it.each([
    ['as it is', CLEAN],
    ['with a BOM and CRLF', decodeText(Buffer.from(`\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`))],
    ['with CR alone', CLEAN.replaceAll('\n', '\r')],
    ['with no-break spaces, as copied from a web page', CLEAN.replace(/(?<!#) /g, '\u00a0')],
    ['with a no-break space before each colon', CLEAN.replaceAll(':', '\u00a0:')],
    ['as UTF-16', decodeText(Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'))],
    ['with tabs', CLEAN.replace(/^( {2})+/gm, (spaces) => '\t'.repeat(spaces.length / 2))],
    ['with a tab after each dash', CLEAN.replaceAll('- ', '-\t')],
    [
      'in flow style',
      'policy: [{ repo: acme/*, autoResolve: true }]\nchannels: [{ name: builds, kind: slack, url: ${HOOK}, events: [broke] }]',
    ],
  ])('is read %s', (_, text) => {
    expect(read(text)).toEqual({
      policy: [{ repo: 'acme/*', autoResolve: true }],
      channels: [{ name: 'builds', kind: 'slack', url: HOOK, events: ['broke'] }],
    });
  });

  it('may be empty, or have empty sections', () => {
    expect([read('# nothing\n'), read('watches:\n')]).toEqual([{}, { watches: [] }]);
  });

  it('keeps escaped references, and text that only looks like one', () => {
    const [{ pattern }] = read("logRules:\n  - { title: t, pattern: '$${HOOK} ${{ matrix.os }} ${A}$' }", {
      A: '${HOOK}',
    }).logRules;
    expect(pattern).toBe('${HOOK} ${{ matrix.os }} ${HOOK}$');
  });

  it('keeps text that looks like a number as it was written, but only where a field takes text', () => {
    const { teams, channels, trackers } = read(`
teams: [{ name: 007 }]
channels: [{ name: 1.10, kind: webhook, url: \${HOOK}, teams: [007], headers: { X-Key: 12345678901234567890, X-Id: 1e3 } }]
trackers: [{ name: a, kind: github, project: acme/ops, token: 0123, labels: [2027], fields: { milestone: 3 } }]`);
    expect(teams).toMatchObject([{ name: '007' }]);
    expect(channels).toMatchObject([
      { name: '1.10', teams: ['007'], headers: { 'X-Key': '12345678901234567890', 'X-Id': '1e3' } },
    ]);
    expect(trackers).toMatchObject([{ token: '0123', labels: ['2027'], fields: { milestone: 3 } }]);
  });

  it.each(['$HOOK', '${HOOK:-none}', '${ HOOK }', '${{secrets.HOOK}}', '${HOOK'])('refuses %s as a secret', (value) => {
    const text = `trackers:
  - { name: a, kind: github, project: acme/ops, token: '${value}' }
channels:
  - { name: a, kind: webhook, url: \${HOOK}, headers: { Authorization: 'Bearer ${value}' } }`;
    expect(getErrors(text)).toEqual([
      expect.stringContaining('f.yaml:2: trackers[0].token must write a variable as ${NAME}'),
      expect.stringContaining('f.yaml:4: channels[0].headers.Authorization must write a variable as ${NAME}'),
    ]);
  });

  it('gets every error at once, each with its line and field', () => {
    const text = `${CLEAN.replace('autoResolve: true', 'autoresolv: true\n    priority: urgent')}  - kind: slack\nwatchs: []\n`;
    expect(getErrors(text, {})).toEqual([
      'f.yaml:4: policy[0].autoresolv is not a known field. Did you mean autoResolve?',
      expect.stringMatching(/^f.yaml:5: policy\[0].priority must be one of/),
      'f.yaml:9: the variable HOOK is not set',
      'f.yaml:12: channels[1].name is required',
      'f.yaml:13: watchs is not a known field. Did you mean watches?',
    ]);
  });

  it.each([
    ['a header', 'url: https://hooks.example\n    headers:\n      Authorization: ${KEY}', 6],
    ['a value on the line below its key', 'url:\n      ${KEY}', 5],
  ])('gets only one error for an unset variable in %s', (_, fields, line) => {
    expect(getErrors(`channels:\n  - name: a\n    kind: webhook\n    ${fields}`)).toEqual([
      `f.yaml:${line}: the variable KEY is not set`,
    ]);
  });

  it.each([
    ['policy:\n  - repo: *\n    team: a', /^f.yaml:2: .*needs quotes/],
    ['policy:\n  - repo: */api\n    team: a', /^f.yaml:2: .*needs quotes/],
    ['watches: []\nwatches: []', /^f.yaml:2: .*unique/],
    ['watches: []\n---\npolicy: []', /^f.yaml:2: .*one YAML document/],
    ['- a', /^f.yaml:1: the file must be/],
  ])('%j is refused', (text, error) => expect(getErrors(text)[0]).toMatch(error));

  it('never repeats a value in an error', () => {
    for (const url of ['"hush-hush', '[hush-hush', '"a" hush-hush', '{ a: hush-hush }'])
      expect(getErrors(CLEAN.replace('${HOOK}', url)).join()).toMatch(/^f.yaml:(?!.*hush)/);
  });

  it.each(['url:https://hooks.example/hush', 'headers: { Authorization Bearer hush }', 'secret: a,hush'])(
    'does not print the secret that YAML takes for a key in { %s }',
    (entry) =>
      expect(getErrors(`channels:\n  - { name: a, kind: webhook, ${entry} }`)).toEqual([
        expect.stringMatching(/^f.yaml:2: each entry in { } needs a key(?!.*hush)/),
      ]),
  );
});
