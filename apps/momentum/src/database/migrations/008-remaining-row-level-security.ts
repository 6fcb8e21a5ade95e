import { migration } from './migration';

const TABLES = ['migrations', 'outbox', 'hosted_repos', 'hosted_closures', 'ci_states'];

/** Without a policy, only a table's owner sees its rows. Every member may see every ticket, and so every CI state. */
export const protectRemainingTables = migration(
  8,
  'ProtectRemainingTables',
  `
  ${TABLES.map((table) => `ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY;`).join('\n')}
  DROP POLICY IF EXISTS any_caller ON ci_states;
  CREATE POLICY any_caller ON ci_states FOR SELECT TO crowsnest_user
    USING (current_setting('crowsnest.user_id', true) <> '');`,
  `
  DROP POLICY IF EXISTS any_caller ON ci_states;
  ${TABLES.map((table) => `ALTER TABLE ${table} DISABLE ROW LEVEL SECURITY;`).join('\n')}`,
);
