import { ApiError, type GraphqlRequest, type GraphqlResponse } from '@crowsnest/contracts';
import {
  defaultFieldResolver,
  execute,
  getOperationAST,
  GraphQLError,
  OperationTypeNode,
  OverlappingFieldsCanBeMergedRule,
  print,
  specifiedRules,
  validate,
  type DocumentNode,
  type FieldNode,
  type GraphQLFieldResolver,
} from 'graphql';
import { GraphqlApiError, notSupported } from './api-errors';
import { checkCost } from './check-cost';
import { findUnsupportedFeature, formatErrors } from './format-errors';
import type { GraphqlContext } from './graphql-context';
import { parseDocument } from './parse-document';
import { getTypeName } from './resolvers/nodes';
import { findResolver } from './resolvers/resolvers';
import { SCHEMA } from './schema/schema';

export interface GraphqlResult {
  /** Absent if the request was refused before that was known. */
  readonly operationType?: string;
  readonly response: GraphqlResponse;
}

/**
 * GitHub lets one name have different types in the fragments of different types, and `gh` relies on that for `state`.
 * `assertSameCall` does the rest of this rule's work.
 */
const VALIDATION_RULES = specifiedRules.filter((rule) => rule !== OverlappingFieldsCanBeMergedRule);

/** The fields and inputs that need the list of accounts. */
const FIELDS_NEEDING_ACCOUNTS = /\b(?:assigneeIds|assignableUsers|mentionableUsers)\b/;

/** Checks a request and runs it. If `context.lookups` has needs afterwards, the result is incomplete. */
export async function executeRequest(request: GraphqlRequest, context: GraphqlContext): Promise<GraphqlResult> {
  let operationType: OperationTypeNode | undefined;
  try {
    if (!request.query?.trim()) throw new GraphQLError('A query attribute must be specified and must be a string.');
    const document = parseDocument(request.query);
    const invalid = validate(SCHEMA, document, VALIDATION_RULES);
    if (invalid.length > 0) {
      const unsupported = findUnsupportedFeature(invalid);
      return { response: { errors: formatErrors(unsupported ? [unsupported] : invalid) } };
    }
    operationType = getOperationAST(document, request.operationName || undefined)?.operation;
    if (operationType === OperationTypeNode.SUBSCRIPTION) throw notSupported('subscriptions');
    if (operationType) checkCost(document, request);
    if (operationType === OperationTypeNode.MUTATION) prepareMutation(request, context);
    return { operationType, response: await executeDocument(document, request, context) };
  } catch (error) {
    return { operationType, response: { errors: formatErrors([error]) } };
  }
}

function prepareMutation({ query, variables }: GraphqlRequest, { call, lookups, services }: GraphqlContext): void {
  if (call.isReadOnly)
    throw new ApiError('forbidden', 'This needs the role member, and the token has the role viewer.');
  services.diskSpace.assertHasSpace();
  // A mutation cannot be run twice, so it asks for everything before it starts.
  if (FIELDS_NEEDING_ACCOUNTS.test(`${query} ${JSON.stringify(variables)}`)) lookups.getAccounts();
  lookups.close();
}

async function executeDocument(
  document: DocumentNode,
  { variables, operationName }: GraphqlRequest,
  contextValue: GraphqlContext,
): Promise<GraphqlResponse> {
  const { data, errors } = await execute({
    schema: SCHEMA,
    document,
    contextValue,
    variableValues: variables,
    operationName: operationName || undefined,
    fieldResolver: resolveField,
    typeResolver: getTypeName,
  });
  return { data, errors: errors && formatErrors(errors) };
}

const resolveField: GraphQLFieldResolver<unknown, GraphqlContext> = (source, args, context, info) => {
  assertSameCall(info.fieldNodes);
  const resolve = findResolver(info.parentType.name, info.fieldName);
  const value = resolve
    ? resolve(source as never, args as never, context)
    : defaultFieldResolver(source, args, context, info);
  if (typeof value === 'string') context.budget.spendText(value);
  return value;
};

const checkedFields = new WeakSet<readonly FieldNode[]>();

/** Fields that have the same name in the response are resolved once, so they must ask for the same thing. */
function assertSameCall(fields: readonly FieldNode[]): void {
  if (fields.length === 1 || checkedFields.has(fields)) return;
  const calls = new Set(fields.map(({ name, arguments: args = [] }) => [name.value, ...args.map(print).sort()].join()));
  if (calls.size > 1) {
    const message = 'Fields with the same name in the response differ in their field or arguments. Give each an alias.';
    throw new GraphqlApiError('UNPROCESSABLE', message);
  }
  checkedFields.add(fields);
}
