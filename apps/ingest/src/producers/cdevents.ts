import { ApiError, normalizeKey, parseInput, SOURCES, validationError } from '@crowsnest/contracts';
import { parseJsonObject } from '@crowsnest/platform';
import * as z from 'zod';
import { classifyRun, FAILED, PASSED } from '../domain/classify-run';
import { assertBatchSize } from '../domain/parse-plain-event';
import type { IgnoredEvent, ParsedRun } from '../domain/parsed-event';
import { id, text } from '../domain/payload-fields';
import { ignoreEventType, type IncomingWebhook, type Producer } from './producer';

const FINISHED = 'dev.cdevents.pipelinerun.finished.';

const envelopeSchema = z.looseObject({ type: z.string(), data: z.unknown().optional(), data_base64: text });
const eventTypeSchema = z.object({ context: z.object({ type: z.string() }) });

const eventSchema = z.object({
  context: z.object({ timestamp: text, source: text }),
  subject: z.object({
    id,
    source: text,
    content: z.object({ pipelineName: text, url: text, uri: text, outcome: text, errors: text }).nullish(),
  }),
  customData: z.unknown().optional(),
});

/**
 * The CloudEvents mode (binary, structured or batch) is detected from the body, so a wrong content type does no harm.
 */
export const cdevents = {
  deliveryIdHeader: 'ce-id',
  read(incoming: IncomingWebhook): ParsedRun | IgnoredEvent | (ParsedRun | IgnoredEvent)[] {
    const binaryType = incoming.header('ce-type');
    if (binaryType && !binaryType.startsWith(FINISHED)) return ignoreEventType(binaryType, `${FINISHED}*`);
    const payload = incoming.payload();
    if (!Array.isArray(payload)) return readDocument(payload, incoming);
    assertBatchSize(payload.length);
    return payload.map((entry: unknown, index) => {
      try {
        return readDocument(entry, incoming);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        throw validationError(
          (error.fieldErrors ?? [{ message: error.message }]).map((error) => ({ ...error, entry: index + 1 })),
        );
      }
    });
  },
} satisfies Producer;

function readDocument(document: unknown, incoming: IncomingWebhook): ParsedRun | IgnoredEvent {
  const isStructured = typeof document === 'object' && document !== null && 'specversion' in document;
  if (!isStructured) return readEvent(document, incoming, incoming.header('ce-repo'));
  const { type, data, data_base64, repo } = parseInput(envelopeSchema, document);
  if (!type.startsWith(FINISHED)) return ignoreEventType(type, `${FINISHED}*`);
  const json = data_base64 ? Buffer.from(data_base64, 'base64').toString() : data;
  return readEvent(
    typeof json === 'string' ? parseJsonObject(json) : json,
    incoming,
    typeof repo === 'string' ? repo : undefined,
  );
}

/** `repoAttribute` is the CloudEvents extension `repo`. */
function readEvent(
  document: unknown,
  incoming: IncomingWebhook,
  repoAttribute: string | undefined,
): ParsedRun | IgnoredEvent {
  const { type } = parseInput(eventTypeSchema, document).context;
  if (!type.startsWith(FINISHED)) return ignoreEventType(type, `${FINISHED}*`);
  const { context, subject, customData } = parseInput(eventSchema, document);
  const custom = getTextFields(customData);
  return classifyRun(
    {
      repo: custom.get('repo') ?? custom.get('repository') ?? repoAttribute?.replace(/%2f/gi, '/'),
      defaultBranch: custom.get('defaultbranch'),
      outcome: subject.content?.outcome,
      source: SOURCES.cdevents,
      origin: withoutRunId(subject.source ?? context.source, subject.id),
      workflowName: subject.content?.pipelineName,
      runId: subject.id,
      isAttemptUnknown: true,
      runUrl: subject.content?.uri ?? subject.content?.url,
      title: subject.content?.errors,
      branch: (custom.get('branch') ?? incoming.hints.runBranch)?.replace(/^refs\/heads\//, ''),
      commit: custom.get('commit') ?? custom.get('sha'),
      finishedAt: context.timestamp,
    },
    { failure: FAILED, error: FAILED, success: PASSED },
    incoming,
  );
}

/** A run's id is unique within its source. Some producers end the source with the run, as Tekton does. */
function withoutRunId(source: string | null | undefined, runId: string): string | undefined {
  return source
    ?.replace(/\/pipeline-?runs?\/.*/i, '')
    .split('/')
    .filter((segment) => segment !== runId)
    .join('/');
}

/** `customData` is either an object or arbitrary base64 data. */
function getTextFields(customData: unknown): Map<string, string> {
  let fields = customData;
  try {
    if (typeof customData === 'string') fields = JSON.parse(Buffer.from(customData, 'base64').toString());
  } catch {
    return new Map();
  }
  const entries: [string, unknown][] = typeof fields === 'object' && fields !== null ? Object.entries(fields) : [];
  return new Map(
    entries.flatMap(([name, value]) =>
      typeof value === 'string' && value.trim() ? [[normalizeKey(name), value.trim()]] : [],
    ),
  );
}
