import { normalizeKey, parseInput, ApiError, validationError, SOURCES } from '@crowsnest/contracts';
import { parseJsonObject } from '@crowsnest/platform';
import { z } from 'zod';
import { assertBatchSize } from '../domain/parse-plain-event';
import { id, text } from './fields';
import { FAILED, classifyRun, PASSED } from '../domain/classify-run';
import { ignoreEventType, type IncomingWebhook, type Producer, type ParsedEvent } from './producer';

const FINISHED = 'dev.cdevents.pipelinerun.finished.';

const envelopeSchema = z.looseObject({ type: z.string(), data: z.unknown().optional(), data_base64: text });
const kindSchema = z.object({ context: z.object({ type: z.string() }) });

const eventSchema = z.object({
  context: z.object({ timestamp: text }),
  subject: z.object({
    id,
    content: z.object({ pipelineName: text, url: text, uri: text, outcome: text, errors: text }).nullish(),
  }),
  customData: z.unknown().optional(),
});

/** The body tells the three modes of CloudEvents apart, so a wrong content type does no harm. */
export const cdevents = {
  deliveryIdHeader: 'ce-id',
  read(incoming: IncomingWebhook): ParsedEvent | ParsedEvent[] {
    const binaryType = incoming.header('ce-type');
    if (binaryType && !binaryType.startsWith(FINISHED)) return ignoreEventType(binaryType, `${FINISHED}*`);
    const payload = incoming.payload();
    if (!Array.isArray(payload)) return readOne(payload, incoming);
    assertBatchSize(payload.length);
    return payload.map((entry: unknown, index) => {
      try {
        return readOne(entry, incoming);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        throw validationError(
          (error.fieldErrors ?? [{ message: error.message }]).map((fault) => ({ ...fault, entry: index + 1 })),
        );
      }
    });
  },
} satisfies Producer;

function readOne(document: unknown, incoming: IncomingWebhook): ParsedEvent {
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
function readEvent(document: unknown, incoming: IncomingWebhook, repoAttribute: string | undefined): ParsedEvent {
  const { type } = parseInput(kindSchema, document).context;
  if (!type.startsWith(FINISHED)) return ignoreEventType(type, `${FINISHED}*`);
  const { context, subject, customData } = parseInput(eventSchema, document);
  const custom = textsIn(customData);
  return classifyRun(
    {
      repo: custom.get('repo') ?? custom.get('repository') ?? repoAttribute?.replace(/%2f/gi, '/'),
      defaultBranch: custom.get('defaultbranch'),
      outcome: subject.content?.outcome,
      source: SOURCES.cdevents,
      workflowName: subject.content?.pipelineName,
      runId: subject.id,
      isAttemptUnknown: true,
      runUrl: subject.content?.uri ?? subject.content?.url,
      title: subject.content?.errors,
      branch: custom.get('branch')?.replace(/^refs\/heads\//, ''),
      commit: custom.get('commit') ?? custom.get('sha'),
      finishedAt: context.timestamp,
    },
    { failure: FAILED, error: FAILED, success: PASSED },
    incoming,
  );
}

/** `customData` is an object, or base64 of anything at all. */
function textsIn(customData: unknown): Map<string, string> {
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
