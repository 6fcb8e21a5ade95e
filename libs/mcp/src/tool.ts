import type { ToolAnnotations } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { Answer } from './answer';
import type { Api } from './api';

export interface ToolContext {
  readonly api: Api;
  /** The caller's login. */
  readonly login: string;
  /** The base of links to the web app. */
  readonly publicUrl: string;
}

export interface Tool<Input = never> {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly input: z.ZodType;
  readonly annotations: ToolAnnotations;
  readonly run: (input: Input, context: ToolContext) => Promise<Answer>;
}

export function defineTool<Input>(tool: Tool<Input> & { readonly input: z.ZodType<Input> }): Tool<Input> {
  return tool;
}

export const READS_ONLY: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };

const MAX_LIST_ITEMS = 50;

/** Agents often send null or an empty string for an argument that they do not use. */
export function optional<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  const isBlank = (input: unknown): boolean => input === null || (typeof input === 'string' && input.trim() === '');
  return z.preprocess((input) => (isBlank(input) ? undefined : input), schema.optional()).optional();
}

export const textArgument = z.string().trim().min(1).max(2_000);

export function limitArgument(fallback: number): z.ZodType<number> {
  return optional(z.coerce.number().int().min(1).max(MAX_LIST_ITEMS))
    .transform((limit) => limit ?? fallback)
    .describe(`The most items to list. The default is ${fallback}.`);
}
