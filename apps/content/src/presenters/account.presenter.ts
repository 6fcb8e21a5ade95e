import type { Membership, Organization, User } from '@crowsnest/entities';
import { getAccountIdentity } from '../model/account-identity';
import { isOrganization, type Account } from '../model/accounts';
import { formatTime, toNodeId, type Json, type View } from './view';

export async function presentLogin(view: View, login: string): Promise<Json> {
  return presentSimpleUser(view, await view.getAccountSummary(login));
}

function presentSimpleUser({ api, web }: View, account: Account): Json {
  const { login, id, type, isPlaceholder, pathSegment, profileUrl, avatarUrl } = getAccountIdentity(account, web);
  const url = `${api}/users/${pathSegment}`;
  return {
    login,
    id,
    node_id: toNodeId(type, id),
    avatar_url: avatarUrl,
    gravatar_id: '',
    url,
    html_url: profileUrl,
    followers_url: `${url}/followers`,
    following_url: `${url}/following{/other_user}`,
    gists_url: `${url}/gists{/gist_id}`,
    starred_url: `${url}/starred{/owner}{/repo}`,
    subscriptions_url: `${url}/subscriptions`,
    organizations_url: `${url}/orgs`,
    repos_url: `${url}/repos`,
    events_url: `${url}/events{/privacy}`,
    received_events_url: `${url}/received_events`,
    type,
    site_admin: !isOrganization(account) && account.site_admin,
    ...(isPlaceholder && { placeholder: true }),
  };
}

export function presentPublicUser(view: View, account: Account): Json {
  const { name = null, company = null, blog = '', location = null, email = null, twitter_username = null } = account;
  return {
    ...presentSimpleUser(view, account),
    user_view_type: 'public',
    name,
    company,
    blog,
    location,
    email,
    twitter_username,
    hireable: (!isOrganization(account) && account.hireable) || null,
    bio: (isOrganization(account) ? account.description : account.bio) ?? null,
    ...getPublicCounts(account),
  };
}

export function presentPrivateUser(view: View, user: User): Json {
  return {
    ...presentPublicUser(view, user),
    user_view_type: 'private',
    ...getPrivateCounts(user),
    two_factor_authentication: false,
  };
}

export function presentSimpleOrganization(view: View, organization: Organization): Json {
  const { login, id, node_id, avatar_url } = presentSimpleUser(view, organization);
  const url = `${view.api}/orgs/${organization.org_name}`;
  return {
    login,
    id,
    node_id,
    url,
    avatar_url,
    repos_url: `${url}/repos`,
    events_url: `${url}/events`,
    hooks_url: `${url}/hooks`,
    issues_url: `${url}/issues`,
    members_url: `${url}/members{/member}`,
    public_members_url: `${url}/public_members{/member}`,
    description: organization.description ?? null,
  };
}

/** GitHub's schema lets these fields be absent, but not null. */
export function presentFullOrganization(view: View, organization: Organization, isForOwner: boolean): Json {
  const { name, company, blog, location, email, twitter_username = null, billing_email = null } = organization;
  return {
    ...presentSimpleOrganization(view, organization),
    name,
    company,
    blog,
    location,
    email,
    twitter_username,
    html_url: presentSimpleUser(view, organization).html_url,
    type: 'Organization',
    has_organization_projects: false,
    has_repository_projects: false,
    archived_at: null,
    ...getPublicCounts(organization),
    ...(isForOwner && { billing_email, ...getPrivateCounts(organization) }),
  };
}

export async function presentMembership(
  view: View,
  organization: Organization,
  { username, role }: Membership,
): Promise<Json> {
  const organization_url = `${view.api}/orgs/${organization.org_name}`;
  return {
    url: `${organization_url}/memberships/${username}`,
    state: 'active',
    role,
    organization_url,
    organization: presentSimpleOrganization(view, organization),
    user: await presentLogin(view, username),
  };
}

function getPublicCounts({ public_repos, created_at, updated_at }: Account): Json {
  return {
    public_repos,
    public_gists: 0,
    followers: 0,
    following: 0,
    created_at: formatTime(created_at),
    updated_at: formatTime(updated_at),
  };
}

function getPrivateCounts({ private_repos, payment_plan_id }: Account): Json {
  return {
    private_gists: 0,
    total_private_repos: private_repos,
    owned_private_repos: private_repos,
    disk_usage: 0,
    collaborators: 0,
    payment_plan_id: payment_plan_id ?? null,
  };
}
