import type { StarredPage, Radar, RadarRepository } from '@crowsnest/contracts';
import { Star } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useAction } from '../api/actions';
import { call } from '../api/client';
import { useList } from '../api/queries';
import { ActionButton } from '../ui/action-button';
import { useDebounced } from '../ui/debounce';
import { Dialog } from '../ui/dialog';
import { Field } from '../ui/fields';
import { Form } from '../ui/form';
import { QueryView } from '../ui/query-states';
import { Notice } from '../ui/state';
import { formatNumber, pluralize } from '../ui/text';

interface StarsProps {
  readonly radar: Radar;
  readonly entries: readonly RadarRepository[];
}

export function FromStars({ radar, entries }: StarsProps): ReactNode {
  return (
    <Dialog
      title="Add from GitHub stars"
      trigger={
        <button type="button" className="button">
          <Star />
          From my stars
        </button>
      }
    >
      {() => <Stars radar={radar} entries={entries} />}
    </Dialog>
  );
}

function Stars({ radar, entries }: StarsProps): ReactNode {
  const [typed, setTyped] = useState('');
  const search = useDebounced(typed.trim());
  const starred = useList('/api/v1/starred', { query: { search }, keepsLast: true });
  const { fetchedCount = 0, isComplete = true } = (starred.firstPage ?? {}) as Partial<StarredPage>;
  const add = useAction((repo: number) =>
    call('POST /api/v1/radars/:id/repos', { params: { id: radar.id }, body: { repo } }),
  );
  return (
    <>
      <Form
        submit="Fetch"
        isInline
        onSubmit={(values) => call('POST /api/v1/starred/sync', { body: { login: values.text('login') } })}
      >
        <Field name="login" label="GitHub login" placeholder="Leave blank to reuse the previous login" />
      </Form>
      {!isComplete && (
        <Notice>Only the newest {formatNumber(fetchedCount)} stars were fetched. Add older ones by their names.</Notice>
      )}
      {fetchedCount > 0 && (
        <input
          type="search"
          aria-label="Search the stars"
          placeholder={`Search ${pluralize(fetchedCount, 'star')}`}
          maxLength={255}
          onChange={({ target }) => setTyped(target.value)}
        />
      )}
      <QueryView
        query={starred}
        empty={<p className="muted">{search ? 'No star matches.' : 'No stars have been fetched.'}</p>}
      >
        {(stars) => (
          <ul className="rows bare">
            {stars.map(({ githubRepoId, fullName, description, currentStars }) => (
              <li key={githubRepoId}>
                <div className="grow">
                  <strong>{fullName}</strong>
                  <p className="muted clip">
                    ★ {formatNumber(currentStars)}
                    {description && ` · ${description}`}
                  </p>
                </div>
                {entries.some((entry) => entry.githubRepoId === githubRepoId && entry.isPinned) ? (
                  <span className="muted">Added</span>
                ) : (
                  <ActionButton
                    className="button small"
                    aria-label={`Add ${fullName}`}
                    disabled={add.isPending}
                    onClick={() => add.run(githubRepoId)}
                  >
                    Add
                  </ActionButton>
                )}
              </li>
            ))}
          </ul>
        )}
      </QueryView>
    </>
  );
}
