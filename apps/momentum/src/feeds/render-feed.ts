import { describeActivity } from '@crowsnest/contracts';
import { xml } from '../common/xml';
import type { Radar } from '../database/entities';
import type { FeedItem } from './feeds.store';

export interface FeedLinks {
  readonly self: string;
  readonly crowsnest: string;
  readonly github: string;
}

/** Renders Atom (RFC 4287). Titles and contents have the type `text`, so readers show no markup from a repository. */
export function renderFeed(radar: Radar, items: readonly FeedItem[], links: FeedLinks): string {
  const entries = items.map(({ activity, notes }) => {
    const { id, type, occurredAt, fullName, githubRepoId, release } = activity;
    const { headline, detail } = describeActivity(activity);
    const url = release
      ? `${links.github}/${fullName}/releases/tag/${encodeURIComponent(release.tagName)}`
      : `${links.crowsnest}/momentum/${githubRepoId}`;
    return xml`<entry>
  <id>urn:uuid:${id}</id>
  <title type="text">${headline}</title>
  <updated>${occurredAt}</updated>
  <link href="${url}"/>
  <category term="${type}"/>
  <content type="text">${[detail, notes].filter(Boolean).join('\n\n') || headline}</content>
</entry>`;
  });
  return xml`<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<id>urn:uuid:${radar.id}</id>
<title type="text">${radar.name}</title>
<updated>${items[0]?.activity.occurredAt ?? radar.created_at.toISOString()}</updated>
<author><name>Crowsnest</name></author>
<link rel="self" href="${links.self}"/>
<link href="${links.crowsnest}/radars/${radar.id}"/>
${entries}
</feed>
`.text;
}
