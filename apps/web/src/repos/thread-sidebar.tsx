import { useState, type ReactNode } from 'react';
import { useAction } from '../api/actions';
import {
  github,
  isPlaceholder,
  toApiPath,
  useGithubAll,
  type Account,
  type Issue,
  type Label,
  type Repo,
} from '../api/github';
import { Modal } from '../ui/dialog';
import { Field } from '../ui/fields';
import { Form } from '../ui/form';
import { MemberItems } from '../ui/member-items';
import { Menu, MenuItem, MenuNote } from '../ui/menu';
import { Panel } from '../ui/page';
import { Avatar, ExternalLink } from '../ui/text';
import { getLabels, LabelTag } from './thread-badges';

export interface SideProps {
  readonly repo: Repo;
  readonly issue: Issue;
  readonly mayTriage: boolean;
}

export function Assignees({ repo, issue, mayTriage }: SideProps): ReactNode {
  const withAccess = useGithubAll<Account>(`/repos/${repo.full_name}/assignees`, {
    isEnabled: repo.private && mayTriage,
  });
  const canSeeRepo = (login: string): boolean =>
    !repo.private || withAccess.data?.some((user) => user.login === login) === true;
  const assignees = issue.assignees ?? [];
  const logins = assignees.filter((user) => !isPlaceholder(user)).map(({ login }) => login);
  const toggle = useAction((login: string) =>
    github(logins.includes(login) ? 'DELETE' : 'POST', `${toApiPath(issue.url)}/assignees`, { assignees: [login] }),
  );
  const menu = (
    <Menu
      trigger={
        <button type="button" className="button small quiet" aria-label="Change the assignees">
          Change
        </button>
      }
    >
      <MemberItems
        isChosen={(login) => logins.includes(login)}
        onChoose={toggle.run}
        isAllowed={(login) => canSeeRepo(login) || logins.includes(login)}
      />
      {withAccess.error && <MenuNote>{withAccess.error.message}</MenuNote>}
    </Menu>
  );
  return (
    <Panel title="Assignees" actions={mayTriage && menu}>
      <div className="line wide">
        {assignees.length > 0 ? (
          assignees.map((user) => (
            <span key={user.url} className="state">
              <Avatar login={user.login} />
              {isPlaceholder(user) ? <ExternalLink href={user.html_url}>{user.login}</ExternalLink> : user.login}
            </span>
          ))
        ) : (
          <span className="muted">Nobody</span>
        )}
      </div>
    </Panel>
  );
}

export function Labels({ repo, issue, mayTriage }: SideProps): ReactNode {
  const [isCreating, setCreating] = useState(false);
  const { data: all = [] } = useGithubAll<Label>(`/repos/${repo.full_name}/labels`);
  const labels = getLabels(issue);
  const path = `${toApiPath(issue.url)}/labels`;
  const has = ({ id }: Label): boolean => labels.some((label) => label.id === id);
  const toggle = useAction((label: Label) =>
    has(label)
      ? github('DELETE', `${path}/${encodeURIComponent(label.name)}`)
      : github('POST', path, { labels: [label.name] }),
  );
  const create = async (name?: string, color?: string): Promise<unknown> => {
    await github('POST', `/repos/${repo.full_name}/labels`, { name, color });
    return github('POST', path, { labels: [name] });
  };
  const menu = (
    <Menu
      trigger={
        <button type="button" className="button small quiet" aria-label="Change the labels">
          Change
        </button>
      }
    >
      {all.map((label) => (
        <MenuItem key={label.id} isChecked={has(label)} onSelect={() => toggle.run(label)}>
          <LabelTag label={label} />
        </MenuItem>
      ))}
      {repo.permissions?.push && <MenuItem onSelect={() => setCreating(true)}>New label…</MenuItem>}
    </Menu>
  );
  return (
    <Panel title="Labels" actions={mayTriage && menu}>
      <div className="line">
        {labels.length > 0 ? (
          labels.map((label) => <LabelTag key={label.id} label={label} />)
        ) : (
          <span className="muted">None</span>
        )}
      </div>
      {isCreating && (
        <Modal title="New label" onClose={() => setCreating(false)}>
          <Form
            submit="Create"
            onSubmit={(values) => create(values.text('name'), values.text('color'))}
            onDone={() => setCreating(false)}
          >
            <Field name="name" label="Name" required />
            <Field name="color" label="Colour" type="color" defaultValue="#5b6cdb" />
          </Form>
        </Modal>
      )}
    </Panel>
  );
}
