/** Adds a failure's diagnosis to its message, and lets a `broke` message wait a little for one that is under way. */
import {
  DIAGNOSIS_LIMITS,
  getDiagnosisIds,
  isFetchable,
  type DiagnosisSummary,
  type LogSources,
} from '@crowsnest/contracts';
import type { CopiedDiagnosis, QueuedDelivery } from '@crowsnest/entities';
import { createOrderingKeyFinder } from './delivery-queue';
import { getRunFailureId } from './ticket-failures';

export interface KnownDiagnoses {
  readonly byId: ReadonlyMap<string, CopiedDiagnosis>;
  readonly logSources: LogSources | undefined;
  /** The signatures of the open causes, if the channel groups by cause. */
  readonly openSignatures?: ReadonlySet<string | null>;
}

/** A failure with the signature of an open cause joins it within a moment. Its message waits at most this much longer. */
const JOIN_WAIT_SECONDS = 10;

/** Returns none once a message has been tried, because a receiver expects each retry to have the same body. */
export function getWantedDiagnosisIds({ notice: { ticket, change }, attempts }: QueuedDelivery): string[] {
  const failureId = attempts === 0 && ticket && change && getRunFailureId(ticket, change);
  return failureId ? getDiagnosisIds(failureId) : [];
}

/** A delivery that waits also holds back the later ones about its repository. `nextAt` is when the first wait ends. */
export function attachDiagnoses(
  due: readonly QueuedDelivery[],
  { byId, logSources, openSignatures }: KnownDiagnoses,
  now: number,
): { ready: QueuedDelivery[]; nextAt: number } {
  const getOrderingKey = createOrderingKeyFinder();
  const heldBack = new Set<string>();
  const ready: QueuedDelivery[] = [];
  let nextAt = Infinity;
  for (const delivery of due) {
    const key = getOrderingKey(delivery);
    if (heldBack.has(key)) continue;
    const ids = getWantedDiagnosisIds(delivery);
    const found = ids.flatMap((id) => byId.get(id)?.diagnosis ?? []);
    const diagnosis = found.find(({ headline }) => headline !== null);
    const waitsUntil =
      diagnosis && openSignatures?.has(diagnosis.signature)
        ? Date.parse(delivery.createdAt) + 1000 * (DIAGNOSIS_LIMITS.waitSeconds + JOIN_WAIT_SECONDS)
        : ids.length > 0 && found.length === 0
          ? getEndOfWait(delivery, logSources)
          : 0;
    if (waitsUntil > now) {
      heldBack.add(key);
      nextAt = Math.min(nextAt, waitsUntil);
    } else {
      ready.push(withDiagnosis(delivery, diagnosis));
    }
  }
  return { ready, nextAt };
}

function getEndOfWait(
  { notice: { event, change }, createdAt }: QueuedDelivery,
  logSources: LogSources | undefined,
): number {
  const canCome =
    change?.run && logSources && logSources.until > createdAt && isFetchable(change.run, logSources.sources);
  return event === 'broke' && canCome ? Date.parse(createdAt) + 1000 * DIAGNOSIS_LIMITS.waitSeconds : 0;
}

function withDiagnosis(delivery: QueuedDelivery, diagnosis: DiagnosisSummary | undefined): QueuedDelivery {
  const { notice } = delivery;
  if (!diagnosis?.headline || !notice.ticket) return delivery;
  const { id, headline, category } = diagnosis;
  const isShown = getDiagnosisIds(notice.ticket.failureId ?? '').includes(id);
  const ticket = isShown
    ? {
        ...notice.ticket,
        diagnosis: { id, headline, category, causeId: notice.ticket.diagnosis?.causeId ?? null },
        diagnosisNote: null,
      }
    : notice.ticket;
  return { ...delivery, notice: { ...notice, ticket, diagnosis } };
}
