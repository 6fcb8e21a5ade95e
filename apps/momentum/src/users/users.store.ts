import type { EventResult } from '@crowsnest/bus';
import type { AccountEvent } from '@crowsnest/contracts';
import { Not } from 'typeorm';
import type { Sql } from '../database/database';
import { Radar, User } from '../database/entities';

/** Creates the row if it is missing, so that a user's first request does not depend on `account-events`. */
export async function lockUser(sql: Sql, id: string, now: Date): Promise<User> {
  const [user] = await sql.query<[User]>(
    'INSERT INTO users (id, created_at) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET id = $1 RETURNING *',
    [id, now],
  );
  return user;
}

/** Each event carries the account's whole state. Deleting a user's row also deletes their radars. */
export async function applyAccountEvent(
  sql: Sql,
  { type, subjectsequence, data: { user } }: AccountEvent,
): Promise<EventResult> {
  const { id, github, createdAt, deletedAt } = user;
  if ((await lockUser(sql, id, new Date(createdAt))).events_seen >= subjectsequence) return 'duplicate';
  if (type === 'crowsnest.user.purged.v1') return sql.delete(User, { id }).then(() => 'applied');

  // Someone who is no longer an admin must no longer be notified about private repositories.
  if (type === 'crowsnest.user.updated.v1' && user.role !== 'admin')
    await sql.update(Radar, { user_id: id, tells_private: true }, { tells_private: false });

  // A GitHub login can pass to another person, and the GitHub id of a purged account can be linked to a new account.
  if (github) await sql.update(User, { id: Not(id), github_username: github.login }, { github_username: null });
  if (github) await sql.update(User, { id: Not(id), github_id: String(github.id) }, { github_id: null });
  await sql.update(
    User,
    { id },
    {
      github_id: github ? String(github.id) : null,
      github_username: github?.login ?? null,
      email: github?.email ?? null,
      avatar_url: github?.avatarUrl ?? null,
      created_at: new Date(createdAt),
      deleted_at: deletedAt ? new Date(deletedAt) : null,
      events_seen: subjectsequence,
    },
  );
  return 'applied';
}
