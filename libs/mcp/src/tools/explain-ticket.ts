import {
  describeSuspects,
  describeUnavailable,
  getRedFailure,
  getWorkflowLabel,
  isRed,
  putJobFirst,
  ROUTES,
  type JobDiagnosis,
  type RedWorkflow,
  type Ticket,
} from '@crowsnest/contracts';
import * as z from 'zod';
import { count, cut, type Answer } from '../answer';
import { ApiFailure, orFailure, type Api } from '../api';
import { checkCoverage } from '../coverage';
import { describeAccount, findTicket } from '../lookups';
import { defineTool, READS_ONLY, textArgument } from '../tool';
import { presentExcerpt } from './excerpts';

const MAX_WORKFLOWS_SHOWN = 5;
const MAX_JOBS_SHOWN = 3;
const MAX_TESTS_SHOWN = 10;

export const explainTicket = defineTool({
  name: 'explain_ticket',
  title: 'Why is it red?',
  description:
    "Says why a repository's CI is red, or why it last failed: the lines of the log, the failed tests, the suspect commits, the pull request of the first red commit, and open issues about the same error. Each repository has one ticket for all its failures.",
  annotations: READS_ONLY,
  input: z.strictObject({
    ticket: textArgument.describe("The repository (`acme/api` or its URL), or the ticket's id or link."),
  }),
  async run(input, { api, publicUrl }) {
    const found = await findTicket(api, input.ticket);
    const { doubts, problems } = await checkCoverage(api, typeof found === 'string' ? found : found.repo);
    const warnings = doubts.map((doubt) => `Warning: ${doubt}`);
    // The check has waited for the runs that were still on their way.
    const ticket = await findTicket(api, input.ticket);
    if (typeof ticket === 'string')
      return {
        summary: ['This repository has no ticket, because no failure of it has been reported.', ...warnings],
        data: { repo: ticket, problems },
      };

    const parts = await Promise.all([readWorkflows(api, ticket), readDiagnosis(api, ticket), readRelated(api, ticket)]);
    const { repo, id, status, priority, team, assignee, snoozedUntil, redSince, lastSeenAt, discussion } = ticket;
    const [workflows, diagnosis, related] = parts.map(({ data }) => data);
    return {
      summary: [...parts.flatMap(({ summary }) => summary), ...warnings],
      data: {
        ticket: { repo, status, priority, team, assignee, snoozedUntil, redSince, url: `${publicUrl}/tickets/${id}` },
        discussion: discussion && `${discussion.repo}#${discussion.number}`,
        latestFailure: { at: lastSeenAt, message: cut(ticket.message, 500), runUrl: ticket.runUrl },
        ...workflows,
        ...diagnosis,
        ...related,
        problems,
      },
    };
  },
});

/** A ticket that a person has resolved lists no red workflows, although they may still fail. */
async function readWorkflows(api: Api, ticket: Ticket): Promise<Answer> {
  const { repo, redWorkflows, redWorkflowCount, status } = ticket;
  const { failing, failingCount } = isRed(ticket)
    ? { failing: redWorkflows, failingCount: redWorkflowCount }
    : await api.call(ROUTES.listFailingWorkflows, { query: { repo, wait: 0 } });
  const ticketState = `The ticket is ${status === 'open' ? 'open' : 'resolved'}`;
  return {
    summary: [
      isRed(ticket)
        ? `The repository is red in ${count(failingCount, 'workflow')}.`
        : failingCount > 0
          ? `${ticketState} and not red, but ${count(failingCount, 'workflow still fails', 'workflows still fail')}.`
          : `${ticketState}, and no workflow is known to fail. The details are those of its last failure.`,
      failingCount > MAX_WORKFLOWS_SHOWN && `The list of workflows is cut to ${MAX_WORKFLOWS_SHOWN}.`,
    ],
    data: { failingWorkflows: failing.slice(0, MAX_WORKFLOWS_SHOWN).map(presentWorkflow) },
  };
}

function presentWorkflow(workflow: RedWorkflow): object {
  const { branch, redSince, redJobs, note, diagnosis, causeId, lastGreenCommit, firstRedCommit, runUrl } = workflow;
  return {
    name: getWorkflowLabel(workflow),
    branch,
    redSince,
    why: workflow.isSilent ? 'An expected run is overdue.' : diagnosis?.headline,
    note,
    jobs: cut(redJobs?.join(', '), 300),
    isFlaky: workflow.isFlaky || undefined,
    causeId,
    lastGreenCommit,
    firstRedCommit,
    suspects: describeSuspects(workflow),
    runUrl,
  };
}

async function readDiagnosis(api: Api, ticket: Ticket): Promise<Answer> {
  const { diagnosis: shown, diagnosisNote, workflowName } = getRedFailure(ticket);
  if (!shown) return { summary: ['No log of the failure has been read.'], data: { diagnosisNote } };

  const diagnosis = await orFailure(api.call(ROUTES.getDiagnosis, { params: [shown.id] }));
  const data = { diagnosis: { workflowName, headline: shown.headline, category: shown.category } };
  if (diagnosis instanceof ApiFailure)
    return {
      summary: [`The lines of the log ${diagnosis.status === 404 ? 'have expired' : 'cannot be read now'}.`],
      data,
    };
  const { failedTests, jobs } = diagnosis;
  return {
    summary: [
      jobs.length > MAX_JOBS_SHOWN && `The list of jobs is cut to ${MAX_JOBS_SHOWN} of ${jobs.length}.`,
      failedTests.length > MAX_TESTS_SHOWN && `The list of failed tests is cut to ${MAX_TESTS_SHOWN}.`,
    ],
    data: {
      ...data,
      failedJobs: putJobFirst(jobs, shown).slice(0, MAX_JOBS_SHOWN).map(presentJob),
      failedTests: failedTests.slice(0, MAX_TESTS_SHOWN).map((name) => {
        const failure = jobs.flatMap(({ testFailures }) => testFailures).find((test) => test.name === name);
        return { name, message: cut(failure?.message, 300) };
      }),
    },
  };
}

/** Only the first job, which best explains the failure, comes with its log. */
function presentJob(job: JobDiagnosis, index: number): object {
  const { step, headline, note, jobUrl } = job;
  return { job: job.job, step, headline, note, url: jobUrl, log: index === 0 ? presentExcerpt(job) : undefined };
}

async function readRelated(api: Api, { id }: Ticket): Promise<Answer> {
  const related = await orFailure(api.call(ROUTES.getTicketRelated, { params: [id] }));
  if (related instanceof ApiFailure) return { summary: ['Related pull requests and issues cannot be read now.'] };
  const { pullRequests, issues } = related;
  return {
    summary: [describeUnavailable(related)],
    data: {
      firstRedPullRequests: pullRequests.map(({ repo, number, title, state, author, commit }) => ({
        pullRequest: `${repo}#${number}`,
        title,
        state,
        author: describeAccount({ login: author, placeholder: true }),
        commit,
      })),
      matchingOpenIssues: issues.map(({ repo, number, title }) => ({ issue: `${repo}#${number}`, title })),
    },
  };
}
