export function isPattern(text: string): boolean {
  return text.includes('*');
}

/**
 * Whether the text fits a pattern in which `*` stands for any characters, slashes included.
 * Glob libraries compile to regular expressions, which a pattern with many stars can stall; this never backtracks.
 */
export function matchesPattern(pattern: string, text: string): boolean {
  const [prefix = '', ...pieces] = pattern.split('*');
  const suffix = pieces.pop();
  if (suffix === undefined) return text === pattern;
  if (!text.startsWith(prefix)) return false;

  let position = prefix.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.length - position >= suffix.length && text.endsWith(suffix);
}

/** No patterns means no restriction. Letter case does not matter. */
export function isRepoAllowed(patterns: readonly string[] | undefined, repo: string): boolean {
  return patterns?.some((pattern) => matchesPattern(pattern.toLowerCase(), repo.toLowerCase())) ?? true;
}

interface WorkflowNames {
  readonly workflowId?: string;
  readonly workflowName?: string;
}

/** Matches the workflow's name or id, ignoring case. A workflow with neither is treated as having an empty name. */
export function matchesWorkflow(
  pattern: string,
  { workflowId, workflowName = workflowId ? undefined : '' }: WorkflowNames,
): boolean {
  return [workflowName, workflowId].some(
    (text) => text !== undefined && matchesPattern(pattern.toLowerCase(), text.toLowerCase()),
  );
}

export function isIgnored(
  { ignoreWorkflows }: { readonly ignoreWorkflows: readonly string[] },
  workflow: WorkflowNames,
): boolean {
  return ignoreWorkflows.some((pattern) => matchesWorkflow(pattern, workflow));
}

/** Tests whether some name fits both patterns. Letter case does not matter. */
export function patternsOverlap(first: string, second: string): boolean {
  const a = first.toLowerCase();
  const b = second.toLowerCase();
  if (!isPattern(a)) return matchesPattern(b, a);
  if (!isPattern(b)) return matchesPattern(a, b);
  // The stars of each can take up the middle of the other, so only the ends can disagree.
  const [aStart = '', bStart = ''] = [a, b].map((pattern) => pattern.slice(0, pattern.indexOf('*')));
  const [aEnd = '', bEnd = ''] = [a, b].map((pattern) => pattern.slice(pattern.lastIndexOf('*') + 1));
  return (aStart.startsWith(bStart) || bStart.startsWith(aStart)) && (aEnd.endsWith(bEnd) || bEnd.endsWith(aEnd));
}
