/** Normalizes a key, so that `run_id`, `Run ID` and `runId` compare as equal. */
export function normalizeKey(text: string): string {
  return text.toLowerCase().replace(/[\s_-]/g, '');
}
