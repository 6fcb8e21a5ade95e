import { CATEGORIES, ROUTES, type Category, type LogRule } from '@crowsnest/contracts';
import { Option, type Command } from 'commander';
import { ApiClient } from '../client/api-client';
import { CliError, ExitCode } from '../output/cli-error';
import { printList, printResult, type Columns, type JsonOption } from '../output/print';

const COLUMNS: Columns<LogRule> = {
  ID: ({ id }) => id,
  TITLE: ({ title }) => title,
  CATEGORY: ({ category }) => category,
  PATTERN: ({ pattern }) => pattern,
};

export function addLogRuleCommands(program: Command): void {
  const rules = program.command('log-rules').description('list, add and remove your own patterns for errors in logs');
  rules
    .command('list', { isDefault: true })
    .description('list the rules, in the order in which they are tried')
    .option('--json', 'print a JSON array')
    .action(async (options: JsonOption) =>
      printList(options, await new ApiClient().list(ROUTES.listLogRules), COLUMNS, 'No log rules.'),
    );
  rules
    .command('add')
    .description('add a rule; try it first with `crowsnest explain --rule` (admin)')
    .argument('<pattern>', 'a regular expression in RE2 syntax')
    .requiredOption('--title <text>', 'starts the headline')
    .addOption(new Option('--category <category>').choices(CATEGORIES))
    .option('--json', 'print JSON')
    .action(async (pattern: string, { title, category, json }: JsonOption & { title: string; category?: Category }) => {
      const rule = await new ApiClient().call(ROUTES.createLogRule, { body: { pattern, title, category } });
      printResult({ json }, rule, [`Added the rule ${rule.title}.`]);
    });
  rules.command('remove').description('delete a rule (admin)').argument('<rule>', 'its id or its title').action(remove);
}

async function remove(input: string): Promise<void> {
  const client = new ApiClient();
  const [rule, other] = (await client.list(ROUTES.listLogRules)).filter(
    ({ id, title }) => id === input || title === input,
  );
  if (!rule) throw new CliError(ExitCode.failed, `There is no log rule ${input}.`);
  if (other) throw new CliError(ExitCode.usage, `Several rules have the title ${input}. Give an id.`);
  await client.call(ROUTES.deleteLogRule, { id: rule.id });
  console.log('Removed.');
}
