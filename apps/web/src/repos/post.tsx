import { useEffect, useRef, useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { github, isPlaceholder, toApiPath, type Comment } from '../api/github';
import { Confirm } from '../ui/dialog';
import { discardDrafts, readDraft, useDraftKey } from '../ui/drafts';
import { EditForm } from '../ui/edit-form';
import { Markdown, MarkdownField } from '../ui/markdown';
import { Avatar, ExternalLink, Time } from '../ui/text';
import { Reactions } from './reactions';

type PostContent = Pick<Comment, 'url' | 'html_url' | 'user' | 'created_at' | 'reactions' | 'path' | 'line'> & {
  body?: string | null;
};

/** An issue's body, or a comment. */
export function Post({
  repo,
  post,
  mayEdit,
  mayDelete,
  isReadOnly = false,
}: {
  repo: string;
  post: PostContent;
  mayEdit: boolean;
  mayDelete?: boolean;
  isReadOnly?: boolean;
}): ReactNode {
  const article = useRef<HTMLElement>(null);
  const path = toApiPath(post.url);
  const anchor = new URL(post.html_url).hash;
  const login = post.user?.login ?? 'ghost';
  const profileUrl = isPlaceholder(post.user) ? post.user?.html_url : undefined;
  const draftKey = useDraftKey(path);
  const [isEditing, setEditing] = useState(() => mayEdit && readDraft(draftKey) !== undefined);
  const stopEditing = (): void => {
    discardDrafts(draftKey);
    setEditing(false);
    // Otherwise the focus would fall to the page, where the next key may be a shortcut.
    article.current?.focus({ preventScroll: true });
  };
  const wasDeleted = useRef(false);
  useEffect(() => () => void (wasDeleted.current && setTimeout(focusCommentBox)), []);
  const remove = async (): Promise<void> => {
    await github('DELETE', path);
    wasDeleted.current = true;
  };
  const isLinkedTo = anchor !== '' && anchor === location.hash;
  useEffect(() => {
    if (isLinkedTo) article.current?.scrollIntoView({ block: 'center' });
  }, [isLinkedTo]);
  return (
    <article
      ref={article}
      tabIndex={-1}
      id={anchor.slice(1) || undefined}
      className="post"
      data-linked={isLinkedTo || undefined}
    >
      <header className="line">
        <Avatar login={login} />
        {login === 'ghost' ? (
          <strong>ghost</strong>
        ) : profileUrl ? (
          <strong title="An account on GitHub">
            <ExternalLink href={profileUrl}>{login}</ExternalLink>
          </strong>
        ) : (
          <Link className="strong" href={`/users/${login}`}>
            {login}
          </Link>
        )}
        <span className="muted grow">
          <Time at={post.created_at} />
        </span>
        {mayEdit && !isEditing && (
          <button type="button" className="button small quiet" onClick={() => setEditing(true)}>
            Edit
          </button>
        )}
        {mayDelete && <Confirm verb="Delete" what="this comment" consequence="This cannot be undone." act={remove} />}
      </header>
      {post.path && (
        <p className="muted">
          On{' '}
          <code>
            {post.path}
            {post.line && `:${post.line}`}
          </code>
        </p>
      )}
      {isEditing ? (
        <EditForm
          name={path}
          item={post}
          reload={() => github<PostContent>('GET', path)}
          toFields={({ body }) => ({ body: [body ?? ''] })}
          onSubmit={(values) => github('PATCH', path, { body: values.text('body') ?? '' })}
          onDone={stopEditing}
          buttons={
            <button type="button" className="button" onClick={stopEditing}>
              Cancel
            </button>
          }
        >
          <MarkdownField name="body" label="Text" repo={repo} autoFocus defaultValue={post.body ?? ''} />
        </EditForm>
      ) : post.body ? (
        <Markdown text={post.body} repo={repo} profilesUrl={profileUrl && new URL(profileUrl).origin} />
      ) : (
        <p className="muted">No description.</p>
      )}
      <Reactions rollup={post.reactions} isReadOnly={isReadOnly} />
    </article>
  );
}

function focusCommentBox(): void {
  [...document.querySelectorAll<HTMLElement>('main textarea')].at(-1)?.focus({ preventScroll: true });
}
