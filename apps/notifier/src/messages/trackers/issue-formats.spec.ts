import { describe, expect, it } from 'vitest';
import { TicketEventBuilder } from '../../testing/ticket-events';
import { toAtlassianDocument, toGithubTitle, toMarkdown, toWikiMarkup } from './issue-formats';
import { describeTicket } from './issue-text';

function describeRun(run, log = []) {
  const { ticket } = new TicketEventBuilder().next(
    { repo: 'acme/api', status: 'failure', ...run },
    '2027-01-01T00:00:00.000Z',
  ).data;
  return describeTicket(ticket, log, 'https://crowsnest.example');
}

describe("an issue's text", () => {
  it('stays inside code in Markdown', () => {
    const markdown = toMarkdown(describeRun({ message: '`` @mona\n# fixes #1' }, ['````', '@acme/everyone <img>']));
    expect(markdown).toContain('- **Message:** ``` `` @mona # fixes #1 ```\n');
    expect(markdown).toContain('\n`````text\n````\n@acme/everyone <img>\n`````\n');
  });

  it("mentions nobody in GitHub's title", () => {
    expect(toGithubTitle('@mona broke actions/checkout@v4')).toBe('＠mona broke actions/checkout@v4');
  });

  it('cannot end its block or mention anyone in wiki markup', () => {
    const markup = toWikiMarkup(describeRun({ message: '{NoFormat} [~mona]' }, ['{noformat:title=x}h1. [~admin]']));
    expect(markup.match(/\{noformat/gi)).toHaveLength(4);
    expect(markup).not.toContain('[~');
    expect(markup.replaceAll('\u200b', '')).toContain('{noformat}\n{noformat:title=x}h1. [~admin]\n{noformat}');
  });

  it("is only text nodes in Atlassian's format, and none is empty", () => {
    const json = JSON.stringify(toAtlassianDocument(describeRun({ message: ' \n' }, ['', '*bold* @mona'])));
    expect(json).toContain('{"type":"codeBlock","content":[{"type":"text","text":"\\n*bold* @mona"}]}');
    expect(json).not.toMatch(/"text":""|Message/);
  });

  it('links only to web pages, with a URL that cannot end the link', () => {
    expect(describeRun({ runUrl: 'javascript:alert(1)' }).links).toHaveLength(1);
    expect(describeRun({ runUrl: 'https://ci.example/a)|[b] c' }).links[0][1]).toBe(
      'https://ci.example/a%29%7C%5Bb%5D%20c',
    );
  });

  it.each(['"', '`', '😀', '[~', '\n'])("is within the trackers' limits when it is full of %j", (filler) => {
    const long = `x${filler.repeat(40_000)}`;
    const issue = describeRun(
      { repo: long, workflowName: long, message: long, runUrl: `https://ci.example/${long}` },
      Array(100).fill(long),
    );
    expect([issue.title.length <= 255, issue.title.isWellFormed(), issue.title.includes('\n')]).toEqual([
      true,
      true,
      false,
    ]);
    for (const text of [toMarkdown(issue), toWikiMarkup(issue), JSON.stringify(toAtlassianDocument(issue))])
      expect(text.length).toBeLessThan(32_767);
  });
});
