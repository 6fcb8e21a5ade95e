import type { MigrationInterface, QueryRunner } from 'typeorm';

export type Migration = new () => MigrationInterface;

/** TypeORM orders migrations by the 13 digits at the end of their names. Both scripts are safe to run twice. */
export function migration(number: number, title: string, up: string, down: string): Migration {
  return class implements MigrationInterface {
    readonly name = `${title}${1_000_000_000_000 + number}`;

    async up(runner: QueryRunner): Promise<void> {
      await runner.query(up);
    }

    async down(runner: QueryRunner): Promise<void> {
      await runner.query(down);
    }
  };
}
