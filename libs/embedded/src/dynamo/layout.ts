/** The keys in LevelDB. An index or expiry entry holds the key of its item. */
import { sortableNumber } from '../level';

export const TABLES_PREFIX = 'table/';
export const EXPIRY_PREFIX = 'expiry/';

export function itemPrefix(table: string): string {
  return `item/${table}/`;
}

export function getTableName(key: string): string {
  return key.split('/', 2)[1] ?? '';
}

export function indexPrefix(table: string, index: string): string {
  return `index/${table}/${index}/`;
}

export function expiryPrefix(epochSeconds: number): string {
  return `${EXPIRY_PREFIX}${sortableNumber(Math.max(0, Math.floor(epochSeconds)))}/`;
}

/** Returns the key of an item or an index entry up to the end of its partition key, which follows two slashes. */
export function getPartitionPrefix(key: string): string {
  return key.slice(0, key.indexOf('/', key.indexOf('//') + 2));
}
