/**
 * The entities whose items skip dynamodb-toolbox's parser and formatter, because a benchmark showed that these cost
 * more than 5% of a workload. Such an entity must be plain: no defaults, links, transforms or `savedAs`.
 */
export const HOT_PATH_ENTITIES: ReadonlySet<string> = new Set<string>([]);
