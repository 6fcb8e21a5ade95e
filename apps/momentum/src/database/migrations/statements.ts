/** Released migrations depend on the SQL that these return, so never change it. */

export function addColumns(table: string, columns: Readonly<Record<string, string>>): string {
  const clauses = Object.entries(columns).map(([name, type]) => `ADD COLUMN IF NOT EXISTS ${name} ${type}`);
  return `ALTER TABLE ${table} ${clauses.join(', ')};`;
}

export function dropColumns(table: string, names: readonly string[]): string {
  return `ALTER TABLE IF EXISTS ${table} ${names.map((name) => `DROP COLUMN IF EXISTS ${name}`).join(', ')};`;
}

/** Lets users read the rows that match `rule`. Policies also apply to its subqueries. */
export function allowReading(table: string, rule: string): string {
  return `
    ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY;
    DROP POLICY IF EXISTS callers_own ON ${table};
    CREATE POLICY callers_own ON ${table} FOR SELECT TO crowsnest_user USING (${rule});
    GRANT SELECT ON ${table} TO crowsnest_user;`;
}
