import { useMutation } from '@tanstack/react-query';
import { use, useRef, useState, type ReactNode } from 'react';
import { runAction } from '../api/actions';
import { showToast } from '../api/toast-store';
import { ActionButton } from './action-button';
import {
  clearSentInput,
  discardDrafts,
  DraftScopeContext,
  saveDraft,
  useDraftKey,
  useDraftScope,
  useRestoredDraft,
} from './drafts';
import { FormContext } from './fields';
import { assertFilledIn, toFormErrors, type FormErrors } from './form-errors';
import { getTextFields, Values, type FieldValues } from './form-values';
import { capitalize } from './text';

export interface FormProps<Result> {
  readonly submit: string;
  readonly onSubmit: (values: Values) => Promise<Result>;
  /** Without it, the form stays on screen and is cleared for the next entry. */
  readonly onDone?: (result: Result) => void;
  /** Called when a field is changed, or a draft is restored. */
  readonly onChange?: (values: Values) => void;
  /** Tells the form's draft from the others on its page. By default it is `submit`. */
  readonly name?: string;
  /** Set by `EditForm`. */
  readonly original?: FieldValues;
  /** Beside the submit button. */
  readonly buttons?: ReactNode;
  readonly isInline?: boolean;
  readonly isDangerous?: boolean;
  readonly children?: ReactNode;
}

const NO_ERRORS: FormErrors = { byField: new Map() };

/** A form that shows the server's errors beside their fields, and keeps its input until that has been accepted. */
export function Form<Result>({
  submit,
  onSubmit,
  onDone,
  onChange,
  name = submit,
  original,
  buttons,
  isInline,
  isDangerous,
  children,
}: FormProps<Result>): ReactNode {
  const draftKey = useDraftKey(name);
  const draftScope = useDraftScope(use(DraftScopeContext));
  const element = useRestoredDraft(draftKey, (form) => onChange?.(new Values(new FormData(form))));
  const lastTypedIn = useRef<HTMLElement>(null);
  const isSending = useRef(false);
  const [errors, setErrors] = useState(NO_ERRORS);

  const send = async (form: HTMLFormElement): Promise<void> => {
    assertFilledIn(form);
    const path = location.pathname;
    const sent = Object.fromEntries(getTextFields(form).map((field) => [field.name, field.value]));
    const result = await runAction(async () => {
      const accepted = await onSubmit(new Values(new FormData(form)));
      if (onDone) discardDrafts(draftKey);
      else clearSentInput(draftKey, sent);
      // A cleared form takes the next entry at once, while the page is still being refetched.
      isSending.current = onDone !== undefined;
      return accepted;
    });
    // An editor stays open if the user has gone on typing in it.
    if (original && getTextFields(form).some((field) => field.value !== sent[field.name])) saveDraft(draftKey, form);
    else if (form.isConnected || location.pathname === path) onDone?.(result);
  };
  const { mutate, isPending } = useMutation({
    mutationKey: [draftScope],
    mutationFn: send,
    onMutate: () => setErrors(NO_ERRORS),
    onError: (error, form) => {
      if (!form.isConnected) return showToast({ text: `Not saved: ${error.message}`, isError: true });
      const next = toFormErrors(error, form);
      setErrors(next);
      form.querySelector<HTMLElement>(`[name="${[...next.byField.keys()][0]}"]`)?.focus();
    },
    onSettled: (_result, error) => {
      if (error ?? onDone) isSending.current = false;
    },
  });

  // A form that creates something and then closes has no place for text that is typed meanwhile.
  const isReadOnly = isPending && onDone !== undefined && original === undefined;
  return (
    <form
      ref={element}
      data-draft-key={draftKey}
      className={isInline ? 'form inline' : 'form'}
      onChange={(event) => {
        // A dialog's form can be inside another in React's tree.
        event.stopPropagation();
        const { currentTarget: form, target } = event;
        lastTypedIn.current = getTextFields(form).find((field) => field === (target as Element)) ?? lastTypedIn.current;
        const isChoice = target.matches('select, [type=checkbox], [type=radio]');
        saveDraft(draftKey, form, original, isChoice ? (target.getAttribute('name') ?? undefined) : undefined);
        onChange?.(new Values(new FormData(form)));
      }}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        const form = event.currentTarget;
        if (!onDone || original) (lastTypedIn.current ?? getTextFields(form)[0])?.focus({ preventScroll: true });
        if (isSending.current) return;
        isSending.current = true;
        mutate(form);
      }}
    >
      <FormContext value={{ errorsByField: errors.byField, isReadOnly }}>{children}</FormContext>
      {errors.general && (
        <p className="field-error general" role="alert">
          {capitalize(errors.general)}
        </p>
      )}
      <div className="actions">
        {buttons}
        <ActionButton type="submit" className={isDangerous ? 'button danger' : 'button primary'} isBusy={isPending}>
          {submit}
        </ActionButton>
      </div>
    </form>
  );
}
