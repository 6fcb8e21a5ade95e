import { newTraceparent } from '@crowsnest/contracts';

export type Attributes = Readonly<Record<string, string | number | undefined>>;

export interface SpanStart {
  readonly name: string;
  readonly kind: 'server' | 'consumer' | 'client';
  /** The parent's `traceparent`. Without it, the span starts a new trace. */
  readonly parent?: string;
  /** The start time in epoch milliseconds. The default is now. */
  readonly startedAt?: number;
}

export interface TraceSpan {
  /** The trace context to pass to the requests and events that this span causes. */
  readonly traceparent: string;
  end(attributes: Attributes, hasFailed?: boolean): void;
}

export interface Tracer {
  begin(start: SpanStart): TraceSpan;
  /** Exports the remaining spans. */
  close(): Promise<void>;
}

/** The tracer to use without an exporter. It records nothing, and only passes on the trace id. */
export const ID_ONLY_TRACER: Tracer = {
  begin: ({ parent = newTraceparent() }) => ({ traceparent: parent, end: () => undefined }),
  close: () => Promise.resolve(),
};
