import { DIAGNOSIS_LIMITS, FLAKY_TEST_DAYS, toFingerprint } from '@crowsnest/contracts';
import { DocumentStore, Dynamo, type StoredDocument, type Write } from '@crowsnest/dynamo';
import {
  DiagnosisEntities,
  diagnosisKeys,
  expiryAfter,
  flakyListingSchema,
  storedSuiteSchema,
  suiteListingSchema,
  type ItemKey,
  type StoredSuite,
} from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { latest } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { differenceBy } from 'es-toolkit';
import { hash } from 'node:crypto';
import type * as z from 'zod';

type SuiteListing = z.infer<typeof suiteListingSchema>;
type FlakyListing = z.infer<typeof flakyListingSchema>;

/** The fleet's list has this many of each job's flaky tests, so that a report's changes fit in one transaction. */
const FLAKY_TESTS_LISTED_PER_JOB = 40;

@Injectable()
export class SuitesStore {
  private readonly suites: DocumentStore<StoredSuite>;
  private readonly suiteListings: DocumentStore<SuiteListing>;
  private readonly flakyListings: DocumentStore<FlakyListing>;

  constructor(
    dynamo: Dynamo,
    { table }: DiagnosisEntities,
    private readonly clock: Clock,
  ) {
    this.suites = new DocumentStore(dynamo, table, storedSuiteSchema, { includeExpired: true });
    this.suiteListings = new DocumentStore(dynamo, table, suiteListingSchema, { now: clock.now });
    this.flakyListings = new DocumentStore(dynamo, table, flakyListingSchema, { now: clock.now });
  }

  find(jobKey: string): Promise<StoredDocument<StoredSuite> | undefined> {
    return this.suites.get(diagnosisKeys.suite(jobKey));
  }

  /** Yields the jobs that have tests, of one repository or of all, starting with the one at the position `from`. */
  scanJobs(repo?: string, from?: string): AsyncGenerator<StoredDocument<SuiteListing>> {
    const prefix = repo && diagnosisKeys.suiteListing(toFingerprint(repo), '').SK;
    const start = prefix && !(from && from > prefix) ? prefix : from;
    return this.suiteListings.query(diagnosisKeys.suites, { from: start, to: prefix && `${prefix}~`, pageSize: 100 });
  }

  /** The flakiest first. */
  listFlaky(limit: number, after?: string): Promise<StoredDocument<FlakyListing>[]> {
    return this.flakyListings.list(diagnosisKeys.flakyTests, { isDescending: true, after }, limit);
  }

  /** Returns false after a version conflict. */
  save(jobKey: string, before: StoredDocument<StoredSuite> | undefined, suite: StoredSuite): Promise<boolean> {
    const expiresAt = expiryAfter(this.clock.now().toISOString(), DIAGNOSIS_LIMITS.retentionDays);
    const listing = diagnosisKeys.suiteListing(toFingerprint(suite.repo), jobKey);
    const hasFailingTests = suite.tests.some(({ failingSince }) => failingSince);
    const writes = [
      this.suites.put(diagnosisKeys.suite(jobKey), suite, { expectedVersion: before?.version ?? 0, expiresAt }),
    ];
    if (suite.tests.length > 0)
      writes.push(this.suiteListings.put(listing, { jobKey, hasFailingTests }, { expiresAt }));
    else if (before?.value.tests.length) writes.push(this.suiteListings.delete(listing));
    return this.suites.commit(...writes, ...this.updateFlakyListings(jobKey, before?.value, suite));
  }

  private updateFlakyListings(jobKey: string, before: StoredSuite | undefined, after: StoredSuite): Write[] {
    const old = getFlakyListings(jobKey, before);
    const current = getFlakyListings(jobKey, after);
    return [
      ...differenceBy(old, current, ({ key }) => key.SK).map(({ key }) => this.flakyListings.delete(key)),
      ...differenceBy(current, old, ({ key }) => key.SK).map(({ key, name, lastFlakeAt }) =>
        this.flakyListings.put(key, { jobKey, name }, { expiresAt: expiryAfter(lastFlakeAt, FLAKY_TEST_DAYS) }),
      ),
    ];
  }
}

function getFlakyListings(
  jobKey: string,
  suite: StoredSuite | undefined,
): { key: ItemKey; name: string; lastFlakeAt: string }[] {
  return (suite?.tests ?? [])
    .flatMap(({ name, flakes }) => {
      const lastFlakeAt = latest(flakes.map(({ at }) => at));
      if (lastFlakeAt === undefined) return [];
      return {
        key: diagnosisKeys.flakyTest(flakes.length, lastFlakeAt, hash('sha1', jobKey + name, 'base64url')),
        name,
        lastFlakeAt,
      };
    })
    .sort((a, b) => (a.key.SK < b.key.SK ? 1 : -1))
    .slice(0, FLAKY_TESTS_LISTED_PER_JOB);
}
