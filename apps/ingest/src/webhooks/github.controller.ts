import { randomUUID } from 'node:crypto';
import { decodeText, Refusal, refusalOf, ROUTES, type Receipt } from '@crowsnest/contracts';
import { BodyBytes, readJsonObject, Serves, ServiceContext } from '@crowsnest/platform';
import { Controller, Headers } from '@nestjs/common';
import { toReport, type Report } from '../reports/report';
import { ReportsService } from '../reports/reports.service';
import { readWorkflowRun } from './github';
import { isSignedBy } from './signatures';

const SIGNATURE_PREFIX = 'sha256=';

@Controller()
export class GithubController {
  constructor(
    private readonly context: ServiceContext,
    private readonly reports: ReportsService,
  ) {}

  @Serves(ROUTES.receiveGithubWebhook)
  receive(
    @BodyBytes() body: Buffer,
    @Headers('x-hub-signature-256') signature: string | undefined,
    @Headers('x-github-event') kind: string | undefined,
  ): Promise<Receipt> {
    this.checkSignature(body, signature);
    return this.reports.accept([this.reportOf(kind, body)]);
  }

  private checkSignature(body: Buffer, signature: string | undefined): void {
    const secrets = this.context.settings.githubWebhookSecrets;
    if (secrets.length === 0) throw new Refusal('bad-signature', 'The server has no CROWSNEST_GITHUB_WEBHOOK_SECRET.');
    if (!signature) throw new Refusal('bad-signature', 'X-Hub-Signature-256 is missing: give the webhook its secret.');
    if (
      !signature.startsWith(SIGNATURE_PREFIX) ||
      !isSignedBy(secrets, body, signature.slice(SIGNATURE_PREFIX.length))
    ) {
      throw new Refusal('bad-signature', 'X-Hub-Signature-256 does not match the body: check the webhook secret.');
    }
  }

  private reportOf(kind: string | undefined, body: Buffer): Report {
    if (!kind) throw refusalOf([{ field: 'X-GitHub-Event', message: 'is required' }]);
    if (kind === 'ping') return { ignored: 'This is a ping, and the webhook works.' };
    if (kind !== 'workflow_run') return { ignored: `Only workflow_run events are read, and this is ${kind}.` };

    const read = readWorkflowRun(payloadOf(body), this.context.settings.branchPatterns);
    if ('ignored' in read) return read;
    return toReport(read, { via: 'github-webhook', acceptedAt: new Date().toISOString() }, randomUUID());
  }
}

/** By its first bytes, not its content type: replayed with `curl -d`, JSON is called a form. */
function payloadOf(body: Buffer): object {
  const text = decodeText(body);
  return readJsonObject(/^\w+=/.test(text) ? (new URLSearchParams(text).get('payload') ?? '') : text);
}
