import { SERVICE_NAMES, type ServiceName } from '@crowsnest/contracts';
import { Argument, type Command } from 'commander';

/** The services are loaded on demand, so that client commands start quickly. */
export function addServerCommands(program: Command): void {
  program
    .command('up')
    .description('run every service in this process, on embedded engines unless others are set')
    .action(async () => (await import('../server/up')).up());
  program
    .command('serve')
    .description('run one service, on Kafka and DynamoDB or PostgreSQL')
    .addArgument(new Argument('<service>').choices(SERVICE_NAMES))
    .action(async (name: ServiceName) => (await import('../server/serve')).serve(name));
}
