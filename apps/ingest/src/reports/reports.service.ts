import { randomUUID } from 'node:crypto';
import { eventMessage } from '@crowsnest/bus';
import {
  cloudEvent,
  fingerprintOf,
  newTraceparent,
  ApiError,
  TOPICS,
  type CloudEvent,
  type Receipt,
} from '@crowsnest/contracts';
import { MINUTE_MS } from '@crowsnest/utils';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { DeliveriesService } from '../deliveries/deliveries.service';
import { summarizeDelivery, type DeliveryOrigin } from '../deliveries/delivery-summary';
import { BackpressureService } from './backpressure.service';
import { toEventContent, type Report } from '../domain/report';

@Injectable()
export class ReportsService {
  /** Anyone can send a bad signature, so each fault is listed once a minute, and cannot crowd out the rest. */
  private readonly listedForgeries = new LRUCache<string, true>({ max: 100, ttl: MINUTE_MS });

  constructor(
    private readonly context: ServiceContext,
    private readonly deliveries: DeliveriesService,
    private readonly backpressure: BackpressureService,
  ) {}

  /** Reads one delivery, accepts its reports, and lists what became of it. */
  async receive(origin: DeliveryOrigin, read: () => Report[] | Promise<Report[]>): Promise<Receipt> {
    let reports: Report[];
    try {
      reports = await read();
      this.backpressure.check();
    } catch (error) {
      if (error instanceof ApiError) this.noteRefusal(origin, error);
      throw error;
    }
    const receipt = await this.accept(reports);
    this.deliveries.note(summarizeDelivery(origin, reports));
    return receipt;
  }

  /** For what a watch has found. Each run, and each retired repository, is listed as a delivery of its own. */
  async receiveEach(origin: DeliveryOrigin, reports: readonly Report[]): Promise<void> {
    if (reports.length === 0) return;
    await this.accept(reports);
    for (const report of reports) {
      if ('run' in report || 'retired' in report) this.deliveries.note(summarizeDelivery(origin, [report]));
    }
  }

  /** Resolves once every report is durable. */
  async accept(reports: readonly Report[]): Promise<Receipt> {
    const events = reports.flatMap(eventOf);
    await this.context.bus.publish(TOPICS.workflowRuns, events.map(eventMessage));
    const ignored = reports.flatMap((report, index) =>
      'ignored' in report ? [{ reason: report.ignored, entry: reports.length > 1 ? index + 1 : undefined }] : [],
    );
    return { accepted: events.length, ignored };
  }

  private noteRefusal(origin: DeliveryOrigin, refusal: ApiError): void {
    if (refusal.code !== 'bad-signature') return this.deliveries.note(summarizeDelivery(origin, refusal));
    const fault = `${origin.via} ${refusal.message}`;
    if (this.listedForgeries.has(fault)) return;
    this.listedForgeries.set(fault, true);
    this.deliveries.note(summarizeDelivery({ via: origin.via }, refusal));
  }
}

function eventOf(report: Report): CloudEvent[] {
  if ('ignored' in report) return [];
  if ('run' in report) report.run.traceparent ??= newTraceparent();
  const { type, data } = toEventContent(report);
  return [cloudEvent('ingest', randomUUID(), { type, time: data.acceptedAt, subject: fingerprintOf(data.repo), data })];
}
