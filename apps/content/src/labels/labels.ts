import { CONTENT_LIMITS, invalidField, isSameName, type NewLabel } from '@crowsnest/contracts';
import { Labels, type Scoped } from '@crowsnest/entities';
import type { RepoEdit } from '../repos/repo-edit';
import type { Reader } from '../store/reader';

export interface Label {
  readonly id: number;
  readonly name: string;
  readonly color: string;
  readonly description?: string;
}

const PLAIN_COLOR = 'ededed';
/** Within DynamoDB's 400 KB. Only escaped control characters can reach it. */
const MAX_BYTES = 390_000;

/** A page of issues asks many times for the same item. */
const parsed = new WeakMap<object, readonly Label[]>();

export async function labelsOf(reader: Reader, { scope }: Scoped): Promise<readonly Label[]> {
  const item = await reader.get(Labels, { scope });
  if (item && !parsed.has(item)) parsed.set(item, JSON.parse(item.labels) as Label[]);
  return (item && parsed.get(item)) ?? [];
}

export function labelNamed(labels: readonly Label[], name: string): Label | undefined {
  return labels.find((label) => isSameName(label.name, name.trim()));
}

/** Those of a thread's labels that still exist, as they are now. */
export async function labelsOn(reader: Reader, thread: Scoped & { label_ids?: number[] }): Promise<Label[]> {
  if (!thread.label_ids) return [];
  const labels = await labelsOf(reader, thread);
  return thread.label_ids.flatMap((id) => labels.find((label) => label.id === id) ?? []);
}

export function saveLabels(edit: RepoEdit, labels: readonly Label[]): void {
  const json = JSON.stringify(labels);
  if (labels.length > CONTENT_LIMITS.labelsPerRepo || Buffer.byteLength(json) > MAX_BYTES) {
    throw invalidField(
      'Label',
      'name',
      `would be more than a repository holds: ${CONTENT_LIMITS.labelsPerRepo} labels`,
      'custom',
    );
  }
  edit.work.put(Labels, { scope: edit.repo.scope, labels: json });
}

export async function addLabel(edit: RepoEdit, { name, color = PLAIN_COLOR, description }: NewLabel): Promise<Label> {
  const label = { id: await edit.nextId(), name, color, description: description ?? undefined };
  saveLabels(edit, [...(await labelsOf(edit.work, edit.repo)), label]);
  edit.announce('label.created', { label: { id: label.id, name } });
  return label;
}

/** Creates those that are used for the first time. */
export async function labelsToUse(edit: RepoEdit, names: readonly string[]): Promise<Label[]> {
  const used = new Map<number, Label>();
  for (const name of names) {
    const label = labelNamed(await labelsOf(edit.work, edit.repo), name) ?? (await addLabel(edit, { name }));
    used.set(label.id, label);
  }
  return [...used.values()];
}
