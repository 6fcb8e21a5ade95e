import { Tabs } from 'radix-ui';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkBreaks from 'remark-breaks';
import remarkGfm from 'remark-gfm';
import { Link } from 'wouter';
import { Control } from './fields';
import { remarkReferences } from './remark-references';
import { ExternalLink } from './text';

const INTERNAL_PATH = /^\/(tickets|repos|users|radars|momentum)\b/;

const COMPONENTS: Components = {
  a: ({ href = '', children }) =>
    INTERNAL_PATH.test(href) ? (
      <Link href={href}>{children}</Link>
    ) : (
      <ExternalLink href={href}>{children}</ExternalLink>
    ),
  // Images are not loaded, because that would tell another host who reads the page.
  img: ({ src, alt }) => <ExternalLink href={src}>Image{alt && `: ${alt}`}</ExternalLink>,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'To do'} />,
  h1: 'h3',
  h2: 'h3',
};

/** Renders Markdown as GitHub renders a comment. Any HTML in it is shown as text. `#1` refers to an issue of `repo`. */
export function Markdown({ text, repo, profilesUrl }: { text: string; repo: string; profilesUrl?: string }): ReactNode {
  return (
    <div className="markdown">
      <ReactMarkdown
        remarkPlugins={[remarkGfm, remarkBreaks, [remarkReferences, repo, profilesUrl]]}
        components={COMPONENTS}
      >
        {text}
      </ReactMarkdown>
    </div>
  );
}

export function MarkdownField({
  name,
  label,
  repo,
  defaultValue,
  rows = 4,
  autoFocus,
}: {
  name: string;
  label: string;
  repo: string;
  defaultValue?: string;
  rows?: number;
  autoFocus?: boolean;
}): ReactNode {
  const area = useRef<HTMLTextAreaElement>(null);
  const [preview, setPreview] = useState<string>();
  useEffect(() => {
    const form = area.current?.form;
    const write = (): void => setPreview(undefined);
    form?.addEventListener('submit', write);
    return () => form?.removeEventListener('submit', write);
  }, []);
  return (
    <Control name={name} label={label}>
      {(props) => (
        <Tabs.Root
          className="editor"
          value={preview === undefined ? 'write' : 'preview'}
          onValueChange={(tab) => setPreview(tab === 'write' ? undefined : area.current?.value)}
        >
          <Tabs.List className="segments" aria-label="View">
            <Tabs.Trigger value="write">Write</Tabs.Trigger>
            <Tabs.Trigger value="preview">Preview</Tabs.Trigger>
          </Tabs.List>
          <Tabs.Content value="write" forceMount tabIndex={-1} hidden={preview !== undefined}>
            <textarea
              {...props}
              rows={rows}
              defaultValue={defaultValue}
              autoFocus={autoFocus}
              ref={area}
              placeholder="Markdown works here"
              onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) =>
                key === 'Enter' && (ctrlKey || metaKey) && currentTarget.form?.requestSubmit()
              }
            />
          </Tabs.Content>
          <Tabs.Content value="preview" className="preview">
            {preview?.trim() ? <Markdown text={preview} repo={repo} /> : <p className="muted">Nothing to preview.</p>}
          </Tabs.Content>
        </Tabs.Root>
      )}
    </Control>
  );
}
