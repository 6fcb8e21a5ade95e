import { Cleanup, ServiceFixture, uniqueName, withHalfTransaction } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { diagnosisService } from '../app.module';
import { GroupingService } from '../causes/grouping.service';

const cleanup = new Cleanup();
let fixture;
beforeAll(async () => void (fixture = await ServiceFixture.start(cleanup, diagnosisService)));
afterAll(() => cleanup.run());

describe('a replica that sees half of a transaction', () => {
  it.each([
    ['the cause', 'CAUSE#', ['a', 'b', 'c'], ['d']],
    ['a waiting ticket', 'TICKET#', ['a', 'b'], ['c', 'd']],
  ])('finds one whole cause while %s is late', async (_, late, firstNames, secondNames) => {
    const [host, at] = [`${uniqueName('mirror')}.example`, new Date().toISOString()];
    const found = { signature: `host:${host}`, status: 'red', firstFailedAt: at, lastFailedAt: at };
    const fail = (names) => () =>
      fixture.get(GroupingService).handle(
        names.map((id) => ({
          ...{ id, version: 1, repo: `acme/${id}`, team: null, snoozedUntil: null, redSince: at },
          signatures: [{ ...found, failureIds: [], runs: [], diagnosisId: id }],
        })),
      );
    const isLate = ({ PK, SK }) => PK.startsWith(late) || SK.startsWith(late);
    await withHalfTransaction(fixture.host.dynamo, isLate, fail(firstNames), fail(secondNames));
    const causes = await fixture.api.all('/api/v1/causes');
    expect(causes.filter(({ title }) => title.includes(host))).toMatchObject([{ repoCount: 4 }]);
  });
});
