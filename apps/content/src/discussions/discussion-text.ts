/**
 * The text of discussions. Text from CI systems is only ever put in code spans and blocks, where Markdown and mentions
 * have no effect.
 */
import { shortCommit, type Ticket, type TicketEvent } from '@crowsnest/contracts';

export function buildIssueBody({ id, repo }: Ticket): string {
  return [
    `This is the discussion of the [ticket](/tickets/${id}) for ${inlineCode(repo)}.`,
    'Closing, reopening or assigning either one does the same to the other.',
  ].join('\n\n');
}

export function buildEpisodeComment({ ticket, change }: TicketEvent['data']): string {
  const heading = `**Episode ${ticket.episode?.number}.**`;
  const { run, actor } = change;
  if (!run)
    return `${heading} ${change.type === 'reopened' && actor ? `Reopened by ${inlineCode(actor)}.` : 'The ticket is open.'}`;
  const where = [
    run.branch && ` on ${inlineCode(run.branch)}`,
    run.commit && ` at ${inlineCode(shortCommit(run.commit))}`,
  ]
    .filter(Boolean)
    .join('');
  const link = run.runUrl ? ` [See the run](<${run.runUrl.replace(/[<>\\\s]/g, encodeURIComponent)}>).` : '';
  const sentence = `${heading} ${run.workflowName ? inlineCode(run.workflowName) : 'A workflow'} failed${where}.${link}`;
  return run.message ? `${sentence}\n\n${codeBlock(run.message)}` : sentence;
}

export function buildDiagnosisComment(headline: string): string {
  return `**Diagnosis:** ${inlineCode(headline)}`;
}

function inlineCode(text: string): string {
  const line = text.replace(/[\p{Cc}\s]+/gu, ' ');
  const fence = getFence(text, 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : fence + line + fence;
}

function codeBlock(text: string): string {
  const fence = getFence(text, 3);
  return `${fence}text\n${text}\n${fence}`;
}

function getFence(text: string, minimum: number): string {
  return '`'.repeat(Math.max(minimum, ...(text.match(/`+/g) ?? []).map(({ length }) => length + 1)));
}
