import { Cleanup, withHalfTransaction } from '@crowsnest/testing';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { afterAll, describe, expect, it } from 'vitest';
import { IngestFixture } from '../testing/ingest-fixture';
import { NEW_WORKFLOW } from './tracked-workflow';
import { TrackedWorkflowsStore } from './tracked-workflows.store';

const cleanup = new Cleanup();
afterAll(() => cleanup.run());

describe('a workflow that fails again while its pass is half visible', () => {
  it('is in the list of red workflows', async () => {
    const { service } = await IngestFixture.start(cleanup);
    const store = service.get(TrackedWorkflowsStore);
    const save = (redJobs, red) => () =>
      retryOnConflict(
        async () =>
          (await store.save(await store.load('acme/api', 'ci'), { ...NEW_WORKFLOW, redJobs }, red)) || VERSION_CONFLICT,
      );
    const [fail, pass] = [save([{ name: 'test', number: 1, attempt: 1 }], [{ key: 'ci' }]), save([], [])];
    await fail();
    await withHalfTransaction(service.host.dynamo, ({ json }) => json === '[]', pass, fail);
    expect((await store.load('acme/api', 'ci')).red).toEqual([{ key: 'ci' }]);
  });
});
