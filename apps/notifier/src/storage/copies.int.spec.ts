import { Cleanup } from '@crowsnest/testing';
import { afterAll, describe, expect, it } from 'vitest';
import { NotifierFixture } from '../testing/notifier-fixture';
import { DiagnosesStore } from './diagnoses.store';

const cleanup = new Cleanup();
afterAll(() => cleanup.run());

describe('the copy of a diagnosis', () => {
  it('is not replaced by an older one from a consumer that has lost its partition', async () => {
    const store = (await NotifierFixture.start(cleanup)).service.get(DiagnosesStore);
    const diagnosis = {
      id: 'failure',
      headline: 'An error',
      category: 'code',
      signature: null,
      lines: [],
      note: null,
      job: null,
    };
    for (const sequence of [1, 3, 2]) await store.putMany([{ sequence, diagnosis }]);
    expect((await store.getMany(['failure'])).get('failure').sequence).toBe(3);
  });
});
