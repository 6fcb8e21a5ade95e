import { loginSchema, type ContentChange, type ContentFacts } from '@crowsnest/contracts';
import { accountKey, Organization, User } from '@crowsnest/entities';
import type { Reader } from '../store/reader';
import type { Work } from '../store/work';

export type Account = User | Organization;

export function isOrganization(account: Account): account is Organization {
  return 'org_name' in account;
}

export function isGhost(account: Account): boolean {
  return !isOrganization(account) && account.is_ghost === true;
}

export function loginOf(account: Account): string {
  return isOrganization(account) ? account.org_name : account.username;
}

export function typeOf(account: Account): 'User' | 'Organization' {
  return isOrganization(account) ? 'Organization' : 'User';
}

export function isLogin(typed: string): boolean {
  return loginSchema.safeParse(typed).data === typed;
}

/** Every name from outside comes through here, so none but a login reaches a key. */
export async function findAccount(reader: Reader, typed: string): Promise<Account | undefined> {
  const account = isLogin(typed) ? await reader.at<Account>(accountKey(typed)) : undefined;
  return account && !isGhost(account) ? account : undefined;
}

export async function findUser(reader: Reader, typed: string): Promise<User | undefined> {
  const account = await findAccount(reader, typed);
  return account && !isOrganization(account) ? account : undefined;
}

export async function findOrganization(reader: Reader, typed: string): Promise<Organization | undefined> {
  const account = await findAccount(reader, typed);
  return account && isOrganization(account) ? account : undefined;
}

/** For a name that a stored item holds. */
export async function getAccount(reader: Reader, login: string): Promise<Account> {
  const account = await reader.at<Account>(accountKey(login));
  if (!account) throw new Error(`The account ${login} is missing`);
  return account;
}

export function saveAccount(work: Work, account: Account): void {
  if (isOrganization(account)) work.put(Organization, account);
  else work.put(User, account);
}

export function saveAndAnnounce<A extends Account>(
  work: Work,
  account: A,
  change: ContentChange,
  facts: ContentFacts,
): A {
  const saved = { ...account, events: account.events + 1 };
  saveAccount(work, saved);
  const summary = { id: account.id, login: loginOf(account), type: typeOf(account) };
  work.announce({
    subject: account.id,
    number: saved.events,
    time: work.now,
    change,
    facts: { account: summary, ...facts },
  });
  return saved;
}

/** The queue for writes to an account. */
export function accountQueue(login: string): string {
  return login.toLowerCase();
}
