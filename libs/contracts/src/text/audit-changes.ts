import type { AuditEntry } from '../api/audit';

/** Returns one line for each field that an entry sets, changes or removes. */
export function describeAuditChanges({ before, after }: AuditEntry): string[] {
  const format = (value: unknown): string =>
    typeof value === 'string' ? value : value === null || value === undefined ? 'none' : JSON.stringify(value);
  return Object.keys({ ...before, ...after }).flatMap((field) => {
    const was = format(before?.[field]);
    const now = format(after?.[field]);
    if (was === now) return field === 'login' ? `login: ${now}` : [];
    return `${field}: ${before && after ? `${was} → ${now}` : after ? now : was}`;
  });
}
