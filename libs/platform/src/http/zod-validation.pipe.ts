import { decodeText, parseInput } from '@crowsnest/contracts';
import { Injectable, type ArgumentMetadata, type PipeTransform } from '@nestjs/common';
import type * as z from 'zod';
import { omitEmptyParameters, parseJsonObject } from './parse-request';

/** Validates `@Body({ schema })` and `@Query({ schema })`, and throws an `ApiError` that names each bad field. */
@Injectable()
export class ZodValidationPipe implements PipeTransform {
  transform(value: unknown, { type, schema }: ArgumentMetadata): unknown {
    if (!schema) return value;
    const input = type === 'body' ? parseBody(value) : type === 'query' ? omitEmptyParameters(value) : value;
    return parseInput(schema as z.ZodType, input);
  }
}

/** The body is read as JSON whatever its content type, because `curl -d` calls everything a form. */
function parseBody(bytes: unknown): object {
  const text = bytes === undefined ? '' : decodeText(bytes as Buffer);
  return text === '' ? {} : parseJsonObject(text);
}
