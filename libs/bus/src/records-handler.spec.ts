import { describe, expect, it } from 'vitest';
import { combineHandlers } from './records-handler';

const records = [{ offset: '0' }, { offset: '1' }, { offset: '2' }];
const returning = (result) => async () => ({ rejections: [], applied: 0, ...result });

describe('combineHandlers', () => {
  it('adds up the counts of handlers that take different records', async () => {
    const handler = combineHandlers([returning({ applied: 1 }), returning({ applied: 1, duplicates: 1 })]);
    expect(await handler(records)).toEqual({ rejections: [], applied: 2, duplicates: 1 });
  });

  it('never counts more records than the batch has', async () => {
    const rejections = [{ record: records[0], reason: 'bad' }];
    const handler = combineHandlers([returning({ applied: 3 }), returning({ duplicates: 2, rejections })]);
    expect(await handler(records)).toEqual({ rejections, applied: 2, duplicates: 0 });
  });
});
