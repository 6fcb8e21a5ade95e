import { addConfigCommands } from './commands/config';
import { addTeamCommands } from './commands/teams';
import { addAuditCommand } from './commands/audit';
import { applyEnvFile, VERSION } from '@crowsnest/settings';
import { errorCode, SetupError } from '@crowsnest/utils';
import { Command, CommanderError } from 'commander';
import { addAccountCommands } from './commands/accounts';
import { addBackupCommands } from './commands/backup';
import { addBadgeCommands } from './commands/badges';
import { addCauseCommands } from './commands/causes';
import { addChannelCommands } from './commands/channels';
import { addChartCommands } from './commands/charts';
import { addDeadLetterCommands } from './commands/dead-letters';
import { addDeliveriesCommand } from './commands/deliveries';
import { addDiagnosisCommands } from './commands/diagnoses';
import { addExplainCommand } from './commands/explain';
import { addFleetCommand } from './commands/fleet';
import { addGateCommand } from './commands/gate';
import { addIssuerCommands } from './commands/issuers';
import { addLogRuleCommands } from './commands/log-rules';
import { addMirrorCommands } from './commands/mirrors';
import { addMcpCommand } from './commands/mcp';
import { addNotificationsCommand } from './commands/notifications';
import { addPolicyCommands } from './commands/policy';
import { addRadarCommands } from './commands/radars';
import { addReportCommand } from './commands/report';
import { addRerunCommand } from './commands/reruns';
import { addSearchCommand } from './commands/search';
import { addSecretCommands } from './commands/secrets';
import { addServerCommands } from './commands/server';
import { addStarCommands } from './commands/stars';
import { addStatsCommand } from './commands/stats';
import { addTablesCommand } from './commands/tables';
import { addTicketEditCommands } from './commands/ticket-edits';
import { addTicketCommands } from './commands/tickets';
import { addTrackerCommands } from './commands/trackers';
import { addWatchCommands } from './commands/watches';
import { addWorkflowCommands } from './commands/workflows';
import { CliError, EXIT_CODE_HELP, ExitCode } from './output/cli-error';
import { sanitize } from './output/print';

const program = new Command('crowsnest')
  .description('A self-hosted lookout for people who look after many repositories')
  .version(VERSION)
  .option('--data-dir <path>', 'the data folder (CROWSNEST_DATA_DIR)')
  .addHelpText(
    'after',
    `\nClient commands use CROWSNEST_URL and CROWSNEST_TOKEN, else the data folder.\n${EXIT_CODE_HELP}`,
  )
  .showHelpAfterError('(add --help for usage)')
  .exitOverride()
  .hook('preAction', () => {
    const { dataDir } = program.opts<{ dataDir?: string }>();
    if (dataDir) process.env.CROWSNEST_DATA_DIR = dataDir;
    applyEnvFile();
  });

addServerCommands(program);
addReportCommand(program);
addTicketCommands(program);
addTicketEditCommands(program);
addCauseCommands(program);
addRerunCommand(program);
addDiagnosisCommands(program);
addExplainCommand(program);
addSearchCommand(program);
addGateCommand(program);
addFleetCommand(program);
addWorkflowCommands(program);
addWatchCommands(program);
addMirrorCommands(program);
addPolicyCommands(program);
addLogRuleCommands(program);
addStatsCommand(program);
addDeliveriesCommand(program);
addBadgeCommands(program);
addChannelCommands(program);
addNotificationsCommand(program);
addTrackerCommands(program);
addRadarCommands(program);
addStarCommands(program);
addChartCommands(program);
addMcpCommand(program);
addAccountCommands(program);
addTeamCommands(program);
addAuditCommand(program);
addIssuerCommands(program);
addConfigCommands(program);
addTablesCommand(program);
addDeadLetterCommands(program);
addBackupCommands(program);
addSecretCommands(program);

// A closed pipe is normal, as with `crowsnest tickets | head`.
process.stdout.on('error', (error) => {
  if (errorCode(error) !== 'EPIPE') throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : ExitCode.usage;
  } else if (error instanceof CliError || error instanceof SetupError) {
    console.error(error.message.split('\n').map(sanitize).join('\n'));
    process.exitCode = error instanceof CliError ? error.exitCode : ExitCode.usage;
  } else {
    throw error;
  }
}
