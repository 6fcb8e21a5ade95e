import { toHostedRepoName } from '@crowsnest/contracts';
import { useState, type ReactNode } from 'react';
import { Field } from '../ui/fields';
import { invalidFields } from '../ui/form-errors';
import { Values } from '../ui/form-values';

/** Shows the name that the server will use, if that differs from what is typed. */
export function RepoNameField({ defaultValue = '' }: { defaultValue?: string }): ReactNode {
  const [typed, setTyped] = useState(defaultValue);
  const name = toHostedRepoName(typed.trim());
  const hint = losesLetters(typed) ? `A name ${RULE}.` : name !== typed.trim() && `It will be named ${name}.`;
  return (
    <Field
      name="name"
      label="Name"
      hint={hint || undefined}
      defaultValue={defaultValue}
      onChange={({ target }) => setTyped(target.value)}
      required
    />
  );
}

const RULE = 'may contain only the letters A to Z, digits, dots, hyphens and underscores';

/** Refuses a name of which the server would keep only hyphens in place of its letters. */
export function getRepoName(values: Values): string {
  const name = values.text('name') ?? '';
  if (losesLetters(name)) throw invalidFields({ field: 'name', message: RULE });
  return name;
}

/** Spaces and punctuation may become hyphens. */
function losesLetters(name: string): boolean {
  return /[^ -~\s]/.test(name);
}
