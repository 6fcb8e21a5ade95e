import { mapValues, pick } from 'es-toolkit/object';
import { useState, type MouseEvent, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { ActionButton } from './action-button';
import { readDraft, useDraftKey } from './drafts';
import { Form, type FormProps } from './form';
import { invalidFields } from './form-errors';
import { Values, type FieldValues } from './form-values';

interface EditFormProps<Item, Result> extends Omit<FormProps<Result>, 'original' | 'submit' | 'onDone'> {
  readonly item: Item;
  /** Reads the item again. */
  readonly reload: () => Promise<Item>;
  /** Returns what the form's fields hold for an item. */
  readonly toFields: (item: Item) => FieldValues;
  readonly onDone: (result: Result) => void;
}

/**
 * A form that changes something which others can change too. Their changes to other fields are kept. If both have
 * changed one field, it shows their version, and replaces that only if its own button for that is pressed.
 */
export function EditForm<Item, Result>({
  item,
  reload,
  toFields,
  onSubmit,
  name = 'Save',
  buttons,
  ...form
}: EditFormProps<Item, Result>): ReactNode {
  const draftKey = useDraftKey(name);
  const [original, setOriginal] = useState(() => readDraft(draftKey)?.original ?? toFields(item));
  const [conflicting, setConflicting] = useState<FieldValues>();
  const save = async (values: Values): Promise<Result> => {
    const theirs = toFields(await reload());
    const mine = mapValues(theirs, (_, field) => values.all(field));
    const changedByThem = Object.keys(theirs).filter(
      (field) => !isSame(theirs[field], original[field]) && !isSame(theirs[field], mine[field]),
    );
    const conflicts = changedByThem.filter((field) => !isSame(mine[field], original[field]));
    if (conflicts.length > 0) {
      setConflicting(pick(theirs, conflicts));
      throw invalidFields(...conflicts.map((field) => ({ field, message: describeConflict(theirs[field]) })));
    }
    for (const field of changedByThem) values.set(field, theirs[field] ?? []);
    const result = await onSubmit(values);
    setOriginal(mine);
    return result;
  };
  const replaceTheirs = ({ currentTarget: { form: element } }: MouseEvent<HTMLButtonElement>): void => {
    flushSync(() => {
      setOriginal({ ...original, ...conflicting });
      setConflicting(undefined);
    });
    element?.requestSubmit();
  };
  const allButtons = (
    <>
      {buttons}
      {conflicting && (
        <ActionButton className="button danger" onClick={replaceTheirs}>
          Replace their version
        </ActionButton>
      )}
    </>
  );
  return <Form {...form} name={name} original={original} submit="Save" buttons={allButtons} onSubmit={save} />;
}

/** A text area changes line endings, and the server trims text. */
function isSame(a: readonly string[] = [], b: readonly string[] = []): boolean {
  const normalize = (values: readonly string[]): string => values.toSorted().join().replace(/\r\n?/g, '\n').trim();
  return normalize(a) === normalize(b);
}

function describeConflict(theirs: readonly string[] = []): string {
  const text = theirs.join(', ');
  return `someone else has changed this in the meantime. Their version ${text ? `is:\n${text}` : 'is empty.'}`;
}
