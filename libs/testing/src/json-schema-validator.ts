import { createRequire } from 'node:module';
import { join } from 'node:path';
import { compileFunction } from 'node:vm';
import type { ValidateFunction } from 'ajv';
import type { GithubDescription, JsonSchema } from './github-description';

const requirePackage = createRequire(join(process.cwd(), 'package.json'));

/**
 * Compiles the schema to the source of a CommonJS module, which can be cached because it runs without Ajv's compiler.
 */
export function generateValidatorSource(schema: JsonSchema, namedSchemas: GithubDescription['schemas']): string {
  // Ajv is loaded only here, so a test run with a full cache does not pay for it.
  const { Ajv } = requirePackage('ajv') as typeof import('ajv');
  const addFormats = requirePackage('ajv-formats') as typeof import('ajv-formats').default;
  const toSource = requirePackage('ajv/dist/standalone') as typeof import('ajv/dist/standalone').default;

  const ajv = new Ajv({
    strict: false,
    allErrors: true,
    validateSchema: false,
    logger: false,
    inlineRefs: false,
    code: { source: true, optimize: false },
  });
  addFormats(ajv);
  return toSource(ajv, ajv.compile({ allOf: [schema], components: { schemas: findReferenced(schema, namedSchemas) } }));
}

export function loadValidator(source: string): ValidateFunction {
  const module = { exports: {} };
  const runModule = compileFunction(source, ['module', 'require']) as (module: object, require: NodeJS.Require) => void;
  runModule(module, requirePackage);
  return module.exports as ValidateFunction;
}

/** Returns the named schemas that `root` refers to, directly or through others. Ajv walks all that it is given. */
function findReferenced(root: JsonSchema, namedSchemas: GithubDescription['schemas']): GithubDescription['schemas'] {
  const found: GithubDescription['schemas'] = {};
  const pending = [root];
  for (const schema of pending) {
    for (const [, name = ''] of JSON.stringify(schema).matchAll(/"#\/components\/schemas\/([^"/]+)/g)) {
      const referenced = namedSchemas[name];
      if (!referenced || name in found) continue;
      found[name] = referenced;
      pending.push(referenced);
    }
  }
  return found;
}
