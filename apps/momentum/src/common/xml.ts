import { escape } from 'es-toolkit';

/** Markup that `xml` has made, and so need not escape again. */
export class Xml {
  constructor(readonly text: string) {}
}

type XmlValue = string | number | Xml | readonly Xml[];

/** XML cannot hold these, even as references. */
const FORBIDDEN_CHARACTERS = /[^\P{Cc}\t\n\r]|[\p{Cs}\uFFFE\uFFFF]/gu;

/** A template tag that escapes every value, for elements and for quoted attributes. */
export function xml(parts: TemplateStringsArray, ...values: XmlValue[]): Xml {
  return new Xml(String.raw({ raw: parts }, ...values.map(toMarkup)));
}

function toMarkup(value: XmlValue): string {
  if (value instanceof Xml) return value.text;
  if (typeof value === 'object') return value.map(toMarkup).join('\n');
  return escape(String(value).replace(FORBIDDEN_CHARACTERS, ''));
}
