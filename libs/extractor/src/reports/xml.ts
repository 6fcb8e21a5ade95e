import { SaxesParser } from 'saxes';

export interface XmlElement {
  /** Without its namespace's prefix. */
  readonly name: string;
  readonly attributes: Readonly<Partial<Record<string, string>>>;
  readonly children: XmlElement[];
  text: string;
}

/** Only the start of a message or of a test's output is ever shown. */
const MAX_TEXT_LENGTH = 10_000;
const MAX_DEPTH = 100;

/**
 * Returns as much of the document as can be read. saxes goes on after an error, and it ignores a DTD, so it knows only
 * XML's five own entities and can fetch nothing.
 */
export function parseXml(xml: string): { root?: XmlElement; warnings: string[] } {
  const document: XmlElement = { name: '', attributes: {}, children: [], text: '' };
  const open = [document];
  const parser = new SaxesParser();
  let firstError: string | undefined;

  const addText = (text: string): void => {
    const element = open.at(-1);
    if (element && element.text.length < MAX_TEXT_LENGTH && text.trim()) element.text += text;
  };
  parser.on('opentag', ({ name, attributes }) => {
    const element = { name: name.slice(name.indexOf(':') + 1), attributes, children: [], text: '' };
    if (open.length <= MAX_DEPTH) open.at(-1)?.children.push(element);
    open.push(element);
  });
  parser.on('closetag', () => void open.pop());
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('error', ({ message }) => (firstError ??= message));
  // Runners write the escape characters of coloured output as they are, and XML forbids them.
  // eslint-disable-next-line no-control-regex
  parser.write(xml.trimStart().replace(/(?:\x1b|&#(?:27|x1[bB]);)(?:\[[\d;]*m)?|[\x00-\x08\x0b\x0c\x0e-\x1f]/g, ''));

  const isCutOff = open.length > 1;
  if (isCutOff) dropUnfinishedTest(open);
  const warning = isCutOff
    ? 'The file is cut off. The tests before that point were read.'
    : firstError && `The file is not well-formed XML (${firstError}). What could be read was kept.`;
  // Some tools append one document to another.
  const [first, second] = document.children;
  return {
    root: first && second ? { ...first, attributes: {}, children: document.children } : first,
    warnings: warning ? [warning] : [],
  };
}

/** A test whose end is missing would look as if it had passed. */
function dropUnfinishedTest(open: readonly XmlElement[]): void {
  const index = open.findIndex(({ name }) => name === 'testcase');
  if (index > 0 && !open[index]?.children.some(({ name }) => name === 'failure' || name === 'error')) {
    open[index - 1]?.children.pop();
  }
}

/** Returns the outermost descendants with this name. */
export function findAll(element: XmlElement, name: string): XmlElement[] {
  return element.children.flatMap((child) => (child.name === name ? [child] : findAll(child, name)));
}

export function findText(element: XmlElement, name: string): string | undefined {
  return findAll(element, name)[0]?.text;
}
