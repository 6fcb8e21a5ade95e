import type { MigrationInterface, QueryRunner } from 'typeorm';

export interface Migration {
  new (): MigrationInterface;
  /** The names of the tables that it creates. */
  readonly tables: readonly string[];
  readonly sequences: readonly string[];
  /** Its tables, sequences and indexes, which share one set of names in a schema. */
  readonly relations: readonly string[];
}

/** TypeORM orders migrations by the 13 digits at the end of their names. */
export const FIRST_TIMESTAMP = 1_000_000_000_000;

/** Both scripts must be safe to run twice, so `up` creates everything with `IF NOT EXISTS`. */
export function migration(number: number, title: string, up: string, down: string): Migration {
  const findCreated = (kind: string): string[] =>
    up.match(new RegExp(`(?<=CREATE (?:${kind}) IF NOT EXISTS )\\w+`, 'g')) ?? [];

  return class implements MigrationInterface {
    static readonly tables = findCreated('TABLE');
    static readonly sequences = findCreated('SEQUENCE');
    static readonly relations = findCreated('TABLE|SEQUENCE|INDEX|UNIQUE INDEX');
    readonly name = `${title}${FIRST_TIMESTAMP + number}`;

    async up(runner: QueryRunner): Promise<void> {
      await runner.query(up);
    }

    async down(runner: QueryRunner): Promise<void> {
      await runner.query(down);
    }
  };
}
