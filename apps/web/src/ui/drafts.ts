/** Keeps unsent input for as long as the browser's tab is open, so that leaving a page or reloading it loses nothing. */
import { mapValues, pickBy } from 'es-toolkit/object';
import { createContext, use, useLayoutEffect, useRef, type RefObject } from 'react';
import { useLocation } from 'wouter';
import { SessionContext } from '../api/session';
import { getTextFields, Values, type FieldValues } from './form-values';

export interface Draft {
  readonly texts: Readonly<Record<string, string>>;
  /** The check boxes and selects that were changed. */
  readonly choices?: FieldValues;
  /** For a change of something, its values when the editing began. */
  readonly original?: FieldValues;
}

const PREFIX = 'crowsnest-draft ';

/** The title of the dialog that a form is in. */
export const DraftScopeContext = createContext('');

/** Returns the start of the keys of all drafts in a dialog, or on the page itself. */
export function useDraftScope(dialogTitle = ''): string {
  const [path] = useLocation();
  return PREFIX + JSON.stringify([use(SessionContext)?.me.login, path, dialogTitle]);
}

export function useDraftKey(formName: string): string {
  return useDraftScope(use(DraftScopeContext)) + JSON.stringify(formName);
}

export function readDraft(key: string): Draft | undefined {
  return (JSON.parse(sessionStorage.getItem(key) ?? 'null') as Draft | null) ?? undefined;
}

/** Passwords, and fields with `data-secret`, are never stored. `choiceName` is a check box or select that has changed. */
export function saveDraft(key: string, form: HTMLFormElement, original?: FieldValues, choiceName?: string): void {
  const changed = getTextFields(form).filter(
    ({ type, dataset, value, defaultValue }) => type !== 'password' && !dataset.secret && value !== defaultValue,
  );
  const choices = { ...readDraft(key)?.choices };
  if (choiceName) choices[choiceName] = new Values(new FormData(form)).all(choiceName);
  writeDraft(key, { texts: Object.fromEntries(changed.map(({ name, value }) => [name, value])), choices, original });
}

/** Keeps only the text that was typed after the form was sent, also if its page has been left or opened again. */
export function clearSentInput(key: string, sent: Readonly<Record<string, string>>): void {
  const getUnsent = (text: string, name: string): string =>
    sent[name] && text.startsWith(sent[name]) ? text.slice(sent[name].length) : text;
  writeDraft(key, { texts: pickBy(mapValues(readDraft(key)?.texts ?? {}, getUnsent), Boolean) as Draft['texts'] });
  const form = [...document.forms].find(({ dataset }) => dataset.draftKey === key);
  if (!form) return;
  const unsent = getTextFields(form).map((field) => [field, getUnsent(field.value, field.name)] as const);
  form.reset();
  for (const [field, text] of unsent) if (sent[field.name]) field.value = text;
}

function writeDraft(key: string, draft: Draft): void {
  if (Object.keys({ ...draft.texts, ...draft.choices }).length > 0) sessionStorage.setItem(key, JSON.stringify(draft));
  else sessionStorage.removeItem(key);
}

/** Fills in the form that gets the returned ref, including the fields that appear because of a restored choice. */
export function useRestoredDraft(
  key: string,
  onRestore: (form: HTMLFormElement) => void,
): RefObject<HTMLFormElement | null> {
  const element = useRef<HTMLFormElement>(null);
  const restoring = useRef<{ key: string; draft?: Draft; hasCalledBack?: boolean }>(null);
  useLayoutEffect(() => {
    if (restoring.current?.key !== key) restoring.current = { key, draft: readDraft(key) };
    const form = element.current;
    const { draft } = restoring.current;
    if (!form || !draft) return;
    for (const field of getTextFields(form)) field.value = draft.texts[field.name] ?? field.value;
    for (const box of form.querySelectorAll<HTMLInputElement>('[type=checkbox], [type=radio]'))
      box.checked = draft.choices?.[box.name]?.includes(box.value) ?? box.checked;
    for (const select of form.querySelectorAll('select')) {
      const [value = select.value] = draft.choices?.[select.name] ?? [];
      if (value === select.value) continue;
      select.value = value;
      select.dispatchEvent(new Event('change', { bubbles: true }));
    }
    writeDraft(key, draft);
    if (restoring.current.hasCalledBack) return;
    restoring.current.hasCalledBack = true;
    onRestore(form);
    // The renders that this has caused are synchronous, and so are over before the user can type.
    queueMicrotask(() => (restoring.current = { key }));
  });
  return element;
}

/** Takes one draft's key, or a scope. Without either, it discards all. */
export function discardDrafts(prefix = PREFIX): void {
  for (const key of Object.keys(sessionStorage)) if (key.startsWith(prefix)) sessionStorage.removeItem(key);
}
