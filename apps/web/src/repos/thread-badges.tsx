import {
  CircleCheck,
  CircleDot,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  GitPullRequestDraft,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { Issue, Label } from '../api/github';

function getThreadStyle({
  state,
  pull_request: pull,
  draft,
}: Pick<Issue, 'state' | 'pull_request' | 'draft'>): [LucideIcon, string, string] {
  if (!pull) return state === 'open' ? [CircleDot, 'Open', 'tone-good'] : [CircleCheck, 'Closed', 'tone-accent'];
  if (pull.merged_at) return [GitMerge, 'Merged', 'tone-accent'];
  if (state !== 'open') return [GitPullRequestClosed, 'Closed', 'tone-plain'];
  return draft ? [GitPullRequestDraft, 'Draft', 'tone-plain'] : [GitPullRequest, 'Open', 'tone-good'];
}

export function ThreadState({
  thread,
  hasText,
}: {
  thread: Pick<Issue, 'state' | 'pull_request' | 'draft'>;
  hasText?: boolean;
}): ReactNode {
  const [Icon, text, tone] = getThreadStyle(thread);
  return hasText ? (
    <strong className={`state ${tone}`}>
      <Icon />
      {text}
    </strong>
  ) : (
    <Icon className={tone} role="img" aria-label={text} />
  );
}

/** The colour is shown as a dot, because text on a colour that a user chose may be unreadable. */
export function LabelTag({ label: { name, color } }: { label: Label }): ReactNode {
  return (
    <span className="tag">
      <i className="key-dot" style={{ background: `#${color}` }} />
      {name}
    </span>
  );
}

export function getLabels({ labels }: Pick<Issue, 'labels'>): Label[] {
  return labels as Label[];
}
