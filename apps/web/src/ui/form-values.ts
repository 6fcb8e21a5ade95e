export type TextField = HTMLInputElement | HTMLTextAreaElement;

/** What a form holds, by field name. A group of check boxes has several values, and an unchecked box has none. */
export type FieldValues = Readonly<Record<string, readonly string[]>>;

/** An item in double quotes, or anything up to a comma or the end of the line. */
const LIST_ITEM = /[ \t]*"((?:[^"\n]|"")*)"[ \t]*(?=[,\n]|$)|[^,\n]+/g;

/** The values of a form, by field name. */
export class Values {
  constructor(readonly data: FormData) {}

  /** Undefined if it is blank. */
  text(name: string): string | undefined {
    const value = this.data.get(name);
    return typeof value === 'string' && value.trim() ? value : undefined;
  }

  /** The checked values of a group of check boxes. */
  all(name: string): string[] {
    return this.data.getAll(name).filter((value) => typeof value === 'string');
  }

  list(name: string): string[] {
    return parseList(this.text(name) ?? '');
  }

  isOn(name: string): boolean {
    return this.data.has(name);
  }

  set(name: string, values: readonly string[]): void {
    this.data.delete(name);
    for (const value of values) this.data.append(name, value);
  }
}

/** Splits the text at line breaks and commas. As in CSV, double quotes keep an item whole. */
function parseList(text: string): string[] {
  return [...text.matchAll(LIST_ITEM)]
    .map(([item, quoted]) => (quoted?.replaceAll('""', '"') ?? item).trim())
    .filter(Boolean);
}

export function formatList(items: readonly string[] | null | undefined, separator = ', '): string {
  return (items ?? []).map((item) => (/,|^"/.test(item) ? `"${item.replaceAll('"', '""')}"` : item)).join(separator);
}

export function toCheckboxValues(isChecked: boolean | undefined): string[] {
  return isChecked ? ['on'] : [];
}

export function getTextFields(form: HTMLFormElement): TextField[] {
  return [...form.querySelectorAll<TextField>('textarea, input')].filter(({ type }) =>
    /^(text|textarea|password)$/.test(type),
  );
}
