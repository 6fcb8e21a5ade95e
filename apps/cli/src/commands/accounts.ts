import { ROLES, ROUTES, type Role, type Token, type User } from '@crowsnest/contracts';
import { Option, type Command } from 'commander';
import { ApiClient } from '../client/api-client';
import { formatAge, printList, printResult, sanitize, type Columns, type JsonOption } from '../output/print';
import { collectCommaSeparated } from './options';

interface TokenOptions extends JsonOption {
  readonly login?: string;
  readonly role?: Role;
  readonly repos?: string[];
}

const TOKEN_COLUMNS: Columns<Token> = {
  ID: (token) => token.id,
  NAME: (token) => token.name,
  LOGIN: (token) => token.login,
  ROLE: (token) => token.role,
  REPOS: (token) => token.repos?.join(', ') ?? null,
  CREATED: (token) => formatAge(token.createdAt),
};

const USER_COLUMNS: Columns<User> = {
  LOGIN: (user) => user.login,
  ROLE: (user) => user.role,
  CREATED: (user) => formatAge(user.createdAt),
  DELETED: (user) => (user.deletedAt ? formatAge(user.deletedAt) : null),
};

export function addAccountCommands(program: Command): void {
  program
    .command('sign-in')
    .description('print a link that signs one browser in to the web app')
    .action(async () => console.log((await new ApiClient().call(ROUTES.createSignInLink)).url));
  addTokenCommands(program.command('token').description('create, list and revoke tokens'));
  addUserCommands(program.command('user').description('create, list, delete and recover users (admin)'));
}

function addTokenCommands(token: Command): void {
  token
    .command('create')
    .description('create a token, and print it (it is shown only once)')
    .argument('<name>', 'what it is for')
    .option('--login <login>', 'for another user (admin)')
    .addOption(new Option('--role <role>', "the user's by default, or producer with --repos").choices(ROLES))
    .option(
      '--repos <patterns>',
      'the repositories that it may report, such as "acme/*,tools/ci"',
      collectCommaSeparated,
    )
    .option('--json', 'print JSON')
    .action(createToken);
  token
    .command('list')
    .description("list my tokens, or as an admin everyone's")
    .option('--login <login>', 'only the tokens of this user')
    .option('--json', 'print a JSON array')
    .action(async (options: TokenOptions) => {
      const tokens = await new ApiClient().list(ROUTES.listTokens, { login: options.login });
      printList(options, tokens, TOKEN_COLUMNS, 'No tokens.');
    });
  token
    .command('revoke')
    .description('revoke a token')
    .argument('<id>', 'as `token list` shows it')
    .action(async (id: string) => {
      await new ApiClient().call(ROUTES.revokeToken, { id });
      console.log('Revoked.');
    });
}

async function createToken(
  name: string,
  { login, repos, role = repos && 'producer', json }: TokenOptions,
): Promise<void> {
  const issued = await new ApiClient().call(ROUTES.createToken, { body: { name, login, role, repos } });
  // Standard output holds the token alone, for `TOKEN=$(crowsnest token create ci)`.
  if (!json)
    console.error(
      sanitize(`Created the ${issued.role} token ${issued.id} for ${issued.login}. It is shown only this once:`),
    );
  printResult({ json }, issued, [issued.token]);
}

function addUserCommands(user: Command): void {
  user
    .command('create')
    .description('create a user')
    .argument('<login>')
    .addOption(new Option('--role <role>').choices(ROLES).default('member'))
    .option('--json', 'print JSON')
    .action(async (login: string, options: JsonOption & { role: Role }) => {
      const created = await new ApiClient().call(ROUTES.createUser, { body: { login, role: options.role } });
      printResult(options, created, [`Created the ${created.role} ${created.login}.`]);
    });
  user
    .command('delete')
    .description('delete a user; they can be recovered for 30 days')
    .argument('<login>')
    .action(async (id: string) => {
      await new ApiClient().call(ROUTES.deleteUser, { id });
      console.log('Deleted.');
    });
  user
    .command('recover')
    .description('recover a deleted user')
    .argument('<login>')
    .action(async (id: string) => {
      console.log(`Recovered ${(await new ApiClient().call(ROUTES.recoverUser, { id })).login}.`);
    });
  user
    .command('list')
    .description('list users')
    .option('--json', 'print a JSON array')
    .action(async (options: JsonOption) => {
      printList(options, await new ApiClient().list(ROUTES.listUsers), USER_COLUMNS, 'No users.');
    });
}
