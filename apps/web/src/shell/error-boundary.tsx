import { Component, type ReactNode } from 'react';
import { QueryError } from '../ui/query-states';

/** The usual cause is that the server was upgraded, so the files that this tab refers to no longer exist. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { hasCrashed: boolean }> {
  override state = { hasCrashed: false };

  static getDerivedStateFromError(): { hasCrashed: boolean } {
    return { hasCrashed: true };
  }

  override render(): ReactNode {
    if (!this.state.hasCrashed) return this.props.children;
    const query = {
      data: undefined,
      error: new Error('This page could not be shown.'),
      refetch: (): void => location.reload(),
    };
    return (
      <div className="page">
        <QueryError query={query} />
      </div>
    );
  }
}
