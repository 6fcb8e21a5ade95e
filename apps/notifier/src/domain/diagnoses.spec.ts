import { getFailureId } from '@crowsnest/contracts';
import { describe, expect, it } from 'vitest';
import { attachDiagnoses } from './diagnoses';

const createdAt = '2026-12-01T09:30:00.000Z';
const START = Date.parse(createdAt);
const RUN = { source: 'github-actions', runId: '7', runAttempt: 1 };
const id = getFailureId({ ...RUN, repo: 'acme/api' });
const logSources = { sources: ['github-actions'], until: '2026-12-01T09:35:00.000Z' };

const delivery = (event, repo = 'acme/api', run = RUN, attempts = 0) => ({
  createdAt,
  attempts,
  notice: {
    event,
    repo,
    ticket: { id: repo, repo, failureId: id },
    change: { run: event === 'fixed' ? undefined : run },
  },
});
const known = (diagnosis) => ({
  logSources,
  byId: new Map(diagnosis ? [[id, { diagnosis: { id, ...diagnosis } }]] : []),
});

describe('a `broke` message', () => {
  it('waits 20 s for a diagnosis, and holds back only its own repository', () => {
    const due = [delivery('broke'), delivery('fixed'), delivery('fixed', 'acme/web')];
    expect(attachDiagnoses(due, known(), START + 19_999)).toEqual({ ready: [due[2]], nextAt: START + 20_000 });
    expect(attachDiagnoses(due, known(), START + 20_000).ready).toEqual(due);
  });

  it('goes with the diagnosis as soon as that comes', () => {
    const [{ notice }] = attachDiagnoses(
      [delivery('broke')],
      known({ headline: 'boom', category: 'code' }),
      START,
    ).ready;
    expect(notice).toMatchObject({ diagnosis: { headline: 'boom' }, ticket: { diagnosis: { headline: 'boom' } } });
  });

  it.each([
    ['the log was refused', delivery('broke'), known({ headline: null })],
    ['there is no diagnosis service', delivery('broke'), { ...known(), logSources: undefined }],
    [
      'the service has stopped announcing itself',
      delivery('broke'),
      { ...known(), logSources: { ...logSources, until: createdAt } },
    ],
    ['there is no token for its CI system', delivery('broke', 'acme/api', { ...RUN, source: 'gitlab-ci' }), known()],
    ['its run has no id', delivery('broke', 'acme/api', { ...RUN, runId: undefined }), known()],
    ['it has been tried before', delivery('broke', 'acme/api', RUN, 1), known({ headline: 'late' })],
  ])('goes at once and unchanged if %s', (_, due, diagnoses) => {
    expect(attachDiagnoses([due], diagnoses, START).ready).toEqual([due]);
  });
});
