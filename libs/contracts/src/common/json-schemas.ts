import * as z from 'zod';

export type Json = Record<string, unknown>;
export type SchemaWriter = (schema: z.ZodType, io: 'input' | 'output') => z.core.JSONSchema.BaseSchema;

/** Writes zod schemas as JSON Schema. Named ones become references, and are collected in `components`. */
export function schemaWriter(components: Json, target: 'draft-2020-12' | 'draft-7' = 'draft-2020-12'): SchemaWriter {
  return (schema, io) => {
    // Wrapped, so that a named schema becomes a reference even at the top.
    const wrapped = z.toJSONSchema(z.object({ schema }), { io, target, override: allowNewFields });
    const { $defs, definitions, properties } = JSON.parse(
      JSON.stringify(wrapped).replace(/#\/(\$defs|definitions)\//g, '#/components/schemas/'),
    ) as { $defs?: Json; definitions?: Json; properties: { schema: z.core.JSONSchema.BaseSchema } };
    Object.assign(components, $defs, definitions);
    return properties.schema;
  };
}

/** Responses may gain fields in later releases, so only strict request schemas forbid additional properties. */
function allowNewFields({
  zodSchema,
  jsonSchema,
}: {
  zodSchema: z.core.$ZodTypes;
  jsonSchema: z.core.JSONSchema.BaseSchema;
}): void {
  if (zodSchema instanceof z.ZodObject && !zodSchema.def.catchall) delete jsonSchema.additionalProperties;
}
