import { DocumentStore, Dynamo } from '@crowsnest/dynamo';
import { DiagnosisEntities, diagnosisKeys, expiryAfter, type TestRun } from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { addMilliseconds, DAY_MS } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { range } from 'es-toolkit';
import { hash } from 'node:crypto';
import * as z from 'zod';

type PassedSet = TestRun['passedSets'][number];

/** 60,000 tests, which take 320 KB in base64. */
const BYTES_PER_PART = 240_000;
const RETENTION_DAYS = 35;
/** A set that is still in use is written again well before it expires. */
const RENEW_AFTER_MS = 7 * DAY_MS;

/** The names of the tests that passed in a report. A job's reports mostly have the same ones, and then share one set. */
@Injectable()
export class PassedTestsStore {
  private readonly documents: DocumentStore<string>;

  constructor(
    dynamo: Dynamo,
    { table }: DiagnosisEntities,
    private readonly clock: Clock,
  ) {
    this.documents = new DocumentStore(dynamo, table, z.string(), { now: clock.now });
  }

  /** Writes nothing if the set is among the `known` ones. */
  async save(jobKey: string, packed: Uint8Array, known: readonly PassedSet[]): Promise<PassedSet | undefined> {
    if (packed.length === 0) return undefined;
    const now = this.clock.now().toISOString();
    const digest = hash('sha1', Buffer.from(packed), 'base64url').slice(0, 16);
    const stored = known.find((set) => set.digest === digest && addMilliseconds(set.storedAt, RENEW_AFTER_MS) > now);
    if (stored) return stored;

    const parts = Math.ceil(packed.length / BYTES_PER_PART);
    const writes = range(parts).map((part) => {
      const base64 = Buffer.from(packed.subarray(part * BYTES_PER_PART, (part + 1) * BYTES_PER_PART)).toString(
        'base64',
      );
      return this.documents.put(diagnosisKeys.passedTests(jobKey, digest, part), base64, {
        expiresAt: expiryAfter(now, RETENTION_DAYS),
      });
    });
    await this.documents.commitEach(writes);
    return { digest, parts, storedAt: now };
  }

  /** Each part can be searched by itself. */
  async getParts(jobKey: string, { digest, parts }: PassedSet): Promise<Uint8Array[]> {
    const stored = await this.documents.getMany(
      range(parts).map((part) => diagnosisKeys.passedTests(jobKey, digest, part)),
    );
    return stored.map(({ value }) => Buffer.from(value, 'base64'));
  }
}
