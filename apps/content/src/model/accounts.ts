import { ApiError, parsePlaceholder, type ContentChange, type ContentEventData } from '@crowsnest/contracts';
import { accountKey, Organization, User } from '@crowsnest/entities';
import type { Reader } from '../store/reader';
import type { UnitOfWork } from '../store/unit-of-work';

export type Account = User | Organization;

export function isOrganization(account: Account): account is Organization {
  return 'org_name' in account;
}

export function isGhost(account: Account): boolean {
  return !isOrganization(account) && account.is_ghost === true;
}

/** A deleted user stays in the stored list, so that recovering the account brings their assignments back. */
export async function getActiveAssignees(reader: Reader, logins: readonly string[] = []): Promise<string[]> {
  const users = await Promise.all(logins.map(async (login) => toPlaceholderUser(login) ?? findUser(reader, login)));
  return users.flatMap((user) => (user && !user.is_deleted ? user.username : []));
}

export function getLogin(account: Account): string {
  return isOrganization(account) ? account.org_name : account.username;
}

export function getAccountType(account: Account): 'User' | 'Organization' {
  return isOrganization(account) ? 'Organization' : 'User';
}

/** This is wider than the rule for new accounts, because a mirror's owner can be named like `foo-` or `name_corp`. */
export function isLogin(input: string): boolean {
  return /^[\w-]{1,39}$/.test(input);
}

/** A placeholder author has no item, so this builds one from its reference. Returns undefined for a local login. */
export function toPlaceholderUser(stored: string): User | undefined {
  const placeholder = parsePlaceholder(stored);
  if (!placeholder) return undefined;
  const epoch = new Date(0).toISOString();
  return {
    username: stored,
    id: placeholder.id,
    account_id: '',
    site_admin: false,
    is_placeholder: true,
    public_repos: 0,
    private_repos: 0,
    version: 0,
    events: 0,
    created_at: epoch,
    updated_at: epoch,
  };
}

/** True for an owner whose mirrors have all been removed. A local account may then take its name. */
function isUnusedPlaceholder({ is_placeholder, public_repos, private_repos }: Account): boolean {
  return is_placeholder === true && public_repos + private_repos === 0;
}

/** Every account name from a request goes through here, so only a valid login can become part of a key. */
export async function findAccount(reader: Reader, input: string): Promise<Account | undefined> {
  const account = isLogin(input) ? await reader.at<Account>(accountKey(input)) : undefined;
  return account && !isGhost(account) && !isUnusedPlaceholder(account) ? account : undefined;
}

/** Finds only local users, never a placeholder. */
export async function findUser(reader: Reader, input: string): Promise<User | undefined> {
  const account = await findAccount(reader, input);
  return account && !isOrganization(account) && !account.is_placeholder ? account : undefined;
}

export async function findOrganization(reader: Reader, input: string): Promise<Organization | undefined> {
  const account = await findAccount(reader, input);
  return account && isOrganization(account) ? account : undefined;
}

/** For a login that was read from a stored item, and so must exist. */
export async function getAccount(reader: Reader, login: string): Promise<Account> {
  const account = toPlaceholderUser(login) ?? (await reader.at<Account>(accountKey(login)));
  if (!account) throw new Error(`The account ${login} is missing`);
  return account;
}

export function saveAccount(unit: UnitOfWork, account: Account): void {
  if (isOrganization(account)) unit.put(Organization, account);
  else unit.put(User, account);
}

export function saveAndEmit<A extends Account>(
  unit: UnitOfWork,
  account: A,
  change: ContentChange,
  details: ContentEventData,
): A {
  const saved = { ...account, events: account.events + 1 };
  saveAccount(unit, saved);
  const summary = { id: account.id, login: getLogin(account), type: getAccountType(account) };
  unit.emit({
    subject: account.id,
    number: saved.events,
    time: unit.now,
    change,
    details: { account: summary, ...details },
  });
  return saved;
}

export function getAccountQueueName(login: string): string {
  return login.toLowerCase();
}

/** Returns the fields that every new account has. It replaces a placeholder of the same name that owns nothing. */
export async function newAccount(
  unit: UnitOfWork,
  login: string,
  account_id: string,
  created_at = unit.now,
): Promise<Pick<Account, keyof User & keyof Organization>> {
  const replaced = await unit.at<Account>(accountKey(login));
  if (replaced && !isUnusedPlaceholder(replaced)) throw new ApiError('name-taken', `The name ${login} is taken.`);
  const id = await unit.takeIdBlock();
  return {
    id,
    account_id,
    public_repos: 0,
    private_repos: 0,
    version: replaced?.version ?? 0,
    events: 0,
    created_at,
    updated_at: created_at,
  };
}

export function assertNotPlaceholder(account: Account): void {
  if (account.is_placeholder)
    throw new ApiError('forbidden', `${getLogin(account)} stands for an account on GitHub, and owns only its mirrors.`);
}
