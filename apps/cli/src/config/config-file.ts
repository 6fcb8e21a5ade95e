import {
  configSchema,
  decodeText,
  MEGABYTE,
  UNKNOWN_FIELD,
  validate,
  type Config,
  type FieldError,
} from '@crowsnest/contracts';
import type { Environment } from '@crowsnest/settings';
import { errorMessage, findNearestName } from '@crowsnest/utils';
import { isPlainObject, mapValues, sortBy } from 'es-toolkit';
import { readFile } from 'node:fs/promises';
import { isMap, isNode, isPair, isScalar, isSeq, LineCounter, parseDocument, visit, type Document } from 'yaml';
import { CliError, ExitCode } from '../output/cli-error';
import { formatCount } from '../output/print';
import { listKnownKeys, takesText } from './json-schema';
import { expandReferences, hasMisspelledReference, maskReferences } from './variables';
import { normalizeWhiteSpace } from './yaml-text';

const MAX_BYTES = 5 * MEGABYTE;
const MAX_ERRORS_SHOWN = 50;

interface LineError {
  readonly line: number;
  readonly message: string;
}

interface BadReference extends LineError {
  /** The path of the value, such as `channels.0.url`. */
  readonly field: string;
}

/** A configuration file that has passed every check which needs no server. No error repeats a value, which may be a secret. */
export class ConfigFile {
  readonly config: Config;
  private readonly lines = new LineCounter();
  private readonly document: Document;

  constructor(
    readonly path: string,
    text: string,
    environment: Environment,
  ) {
    const source = normalizeWhiteSpace(maskReferences(text));
    const document = parseDocument(source, { lineCounter: this.lines, prettyErrors: false, merge: true });
    this.document = document;
    this.throwIfAny([
      ...document.errors.map(({ pos, message, code }) => ({
        line: this.getLine(pos[0]),
        message: describeSyntaxError(code, message),
      })),
      ...this.findBadAliases(),
      ...this.findKeysWithoutValue(),
    ]);

    const badReferences = this.resolveValues(environment);
    const checked = validate(configSchema, toInput(document));
    // A value with a bad reference is incomplete, so an error about it, or about what holds it, would mislead.
    const invalid = (checked.errors ?? [])
      .filter(({ field }) => !badReferences.some((reference) => `${reference.field}.`.startsWith(`${field}.`)))
      .map((error) => this.locate(withSuggestion(error)));
    this.throwIfAny([
      ...badReferences,
      ...invalid.filter(({ line }) => !badReferences.some((error) => error.line === line)),
    ]);
    this.config = checked.errors ? {} : checked.value;
  }

  static async read(path: string, environment: Environment): Promise<ConfigFile> {
    const bytes = await readFile(path).catch((error: unknown) => {
      throw new CliError(ExitCode.usage, `Cannot read ${path}: ${errorMessage(error)}`);
    });
    if (bytes.length > MAX_BYTES)
      throw new CliError(ExitCode.usage, `${path} is over 5 MB. Use patterns to make it shorter.`);
    return new ConfigFile(path, decodeText(bytes), environment);
  }

  /** Each error's `field` is a path in the file, such as `channels.0.url`. */
  rejectIfAny(errors: readonly FieldError[]): void {
    this.throwIfAny(errors.map((error) => this.locate(error)));
  }

  /** Returns the text of a warning about a field, with its line. */
  describe(warning: FieldError): string {
    return this.format(this.locate(warning));
  }

  private format({ line, message }: LineError): string {
    return `${this.path}:${line}: ${message}`;
  }

  private throwIfAny(errors: readonly LineError[]): void {
    if (errors.length === 0) return;
    const shown = sortBy(errors, ['line'])
      .slice(0, MAX_ERRORS_SHOWN)
      .map((error) => this.format(error));
    const more =
      errors.length > shown.length ? [`And ${formatCount(errors.length - shown.length, 'more error')}.`] : [];
    throw new CliError(ExitCode.usage, [...shown, ...more, 'Nothing has been changed.'].join('\n'));
  }

  /** The parser accepts an alias without an anchor, and a pattern such as `*-api` looks like one. */
  private findBadAliases(): LineError[] {
    const errors: LineError[] = [];
    visit(this.document, {
      Alias: (_, alias) => {
        if (alias.source && !alias.resolve(this.document))
          errors.push({ line: this.getLine(alias.range?.[0]), message: ALIAS_HINT });
      },
    });
    return errors;
  }

  /** `{ url:https://… }` is one key to the parser, and an error about an unknown key would print it. */
  private findKeysWithoutValue(): LineError[] {
    const errors: LineError[] = [];
    visit(this.document, {
      Pair: (_, { key, value }, ancestors) => {
        const map = ancestors.at(-1);
        if (value === null && isNode(key) && isMap(map) && map.flow)
          errors.push({ line: this.getLine(key.range?.[0]), message: MISSING_VALUE_HINT });
      },
    });
    return errors;
  }

  /** Replaces the variables, and keeps text such as `007` as it was written in the fields that take text. */
  private resolveValues(environment: Environment): BadReference[] {
    const errors: BadReference[] = [];
    visit(this.document, {
      Scalar: (position, scalar, ancestors) => {
        const path = position === 'key' ? [] : getPath([...ancestors, scalar]);
        const field = path.join('.');
        const addError = (message: string): void =>
          void errors.push({ line: this.getLine(scalar.range?.[0]), field, message });
        if (typeof scalar.value === 'number' && takesText(path)) scalar.value = scalar.source;
        if (typeof scalar.value !== 'string') return;
        if (SECRET_FIELD.test(field) && hasMisspelledReference(scalar.value))
          addError(`${formatField(field)} must write a variable as \${NAME}, with nothing else in the braces`);
        scalar.value = expandReferences(scalar.value, (name) => {
          const value = environment[name]?.trim();
          if (!value) addError(`the variable ${name} is not set`);
          return value ?? '';
        });
      },
    });
    return errors;
  }

  /** A field that is missing has the line of what should hold it. */
  private locate({ field = '', message }: FieldError): LineError {
    let node: unknown = this.document.contents;
    let offset: number | undefined = 0;
    for (const part of field.split('.')) {
      const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === part) : undefined;
      node = isMap(node) ? pair?.value : isSeq(node) ? node.items[Number(part)] : undefined;
      const start = pair?.key ?? node;
      if (isNode(start)) offset = start.range?.[0];
    }
    return { line: this.getLine(offset), message: `${formatField(field)} ${message}` };
  }

  private getLine(offset = 0): number {
    return Math.max(1, this.lines.linePos(offset).line);
  }
}

const ALIAS_HINT = 'a value that starts with * needs quotes, as in "*"';

const MISSING_VALUE_HINT =
  'each entry in { } needs a key, a colon, a space and a value, and a value with a comma needs quotes';

/** These are never shown again, so nobody would notice that one holds the name of a variable. */
const SECRET_FIELD = /^(channels|trackers)\.\d+\.(url$|secret$|routingKey$|token$|headers\.)/;

/** Takes the nodes from the document down to a value. */
function getPath(nodes: readonly unknown[]): string[] {
  return nodes.flatMap((node, index) => {
    if (isPair(node)) return isScalar(node.key) ? String(node.key.value) : '';
    return isSeq(node) ? String(node.items.indexOf(nodes[index + 1])) : [];
  });
}

function formatField(field: string): string {
  return field.replace(/\.(\d+)\b/g, '[$1]') || 'the file';
}

function describeSyntaxError(code: string, message: string): string {
  if (code === 'MULTIPLE_DOCS') return 'the file must hold one YAML document';
  // Some of the parser's messages end with the text that it did not expect.
  return code === 'BAD_ALIAS' ? ALIAS_HINT : `this is not valid YAML: ${message.replace(/: .*/s, '')}`;
}

/** A section without entries is an empty list. */
function toInput(document: Document): unknown {
  let input: unknown;
  try {
    input = document.toJS({ maxAliasCount: 10_000 }) ?? {};
  } catch (error) {
    throw new CliError(ExitCode.usage, `The file's aliases cannot be expanded: ${errorMessage(error)}`);
  }
  return isPlainObject(input) ? mapValues(input, (entries: unknown) => entries ?? []) : input;
}

function withSuggestion(error: FieldError): FieldError {
  if (error.message !== UNKNOWN_FIELD) return error;
  const path = error.field?.split('.') ?? [];
  const known = listKnownKeys(path.slice(0, -1));
  if (known.length === 0) return error;
  const near = findNearestName(path.at(-1) ?? '', known);
  return {
    ...error,
    message: `${UNKNOWN_FIELD}. ${near ? `Did you mean ${near}?` : `The fields are ${known.join(', ')}`}`,
  };
}
