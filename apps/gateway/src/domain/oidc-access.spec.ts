import { readSettings } from '@crowsnest/settings';
import { describe, expect, it } from 'vitest';
import { applyClaims, findRefusal } from './oidc-access';

const ISSUER = 'https://id.example';
const access = (settings) =>
  readSettings({
    CROWSNEST_OIDC_CLIENT_ID: 'id',
    CROWSNEST_OIDC_CLIENT_SECRET: 'secret',
    ...Object.fromEntries(
      Object.entries({ ISSUER, ...settings }).map(([name, value]) => [`CROWSNEST_OIDC_${name}`, value]),
    ),
  }).oidc;
const apply = (user, claims, settings) =>
  applyClaims({ login: 'mona', role: 'member', ...user }, { iss: ISSUER, sub: '1', ...claims }, access(settings));

describe('who may come in', () => {
  const GOOGLE = 'https://accounts.google.com';
  it.each([
    [true, { email: 'a@Acme.example', email_verified: true }],
    [false, { email: 'a@acme.example', email_verified: false }],
    [false, { email: 'a@acme.example' }],
    [false, { email: 'a@acme.example.evil.example', email_verified: true }],
    [false, { email: 'a@acme.example@evil.example', email_verified: true }],
    [false, { iss: GOOGLE, email: 'a@acme.example', email_verified: true }],
    [true, { iss: GOOGLE, hd: 'acme.example' }],
  ])('is %s for %j', (isAllowed, claims) => {
    expect(findRefusal({ iss: ISSUER, ...claims }, access({ ALLOW_DOMAINS: '@acme.example' })) === undefined).toBe(
      isAllowed,
    );
  });

  it('is nobody whose groups are left out because they are too many', () => {
    expect(findRefusal({ _claim_names: { groups: 'src1' } }, access({ ROLES: 'a=admin' }))).toContain(
      'too many groups',
    );
  });

  it.each([
    [{ ISSUER: GOOGLE }, 'ALLOW_DOMAINS is required'],
    [{ ISSUER: 'https://login.microsoftonline.com/common/v2.0' }, 'your own tenant'],
    [{ ISSUER: 'http://id.example' }, 'https'],
    [{ ISSUER: 'http://127.0.0.1:80@evil.example/' }, 'https'],
    [{ ROLES: 'platform:admin' }, 'must be pairs'],
    [{ ROLES: 'platform=owner' }, 'must be pairs'],
  ])('cannot be set as %j', (settings, cause) => expect(() => access(settings)).toThrow(cause));
});

describe('groups', () => {
  it('give the highest mapped role, from any form of claim', () => {
    const ROLES = 'ops=Admin, dev=member';
    expect(apply({}, { groups: ['dev', 'ops'] }, { ROLES }).role).toBe('admin');
    expect(apply({}, { groups: 'ops' }, { ROLES }).role).toBe('admin');
    expect(apply({}, { groups: 'devops' }, { ROLES }).role).toBe('viewer');
    expect(apply({}, { realm_access: { roles: ['ops'] } }, { ROLES, GROUPS_CLAIM: 'realm_access.roles' }).role).toBe(
      'admin',
    );
    expect(
      apply({}, { 'https://acme.example/groups': ['ops'] }, { ROLES, GROUPS_CLAIM: 'https://acme.example/groups' })
        .role,
    ).toBe('admin');
  });

  it('leave alone what is not mapped', () => {
    const teams = [
      { name: 'web', role: 'member' },
      { name: 'Pay', role: 'maintainer' },
    ];
    expect(apply({ role: 'admin', teams }, { groups: ['p'] }, { TEAMS: 'p=pay' })).toMatchObject({
      role: 'admin',
      teams,
    });
    expect(apply({ teams }, { groups: [] }, { TEAMS: 'p=pay' }).teams).toEqual([teams[0]]);
  });

  it('make and unmake maintainers', () => {
    const settings = { TEAMS: 'devs=pay', MAINTAINERS: 'leads=pay' };
    const lead = apply({}, { groups: ['leads'] }, settings);
    expect(lead.teams).toEqual([{ name: 'pay', role: 'maintainer' }]);
    expect(apply(lead, { groups: ['devs'] }, settings).teams).toEqual([{ name: 'pay', role: 'member' }]);
    expect(apply(lead, {}, settings).teams).toBeUndefined();
    expect(apply(lead, {}, { MAINTAINERS: 'leads=pay' }).teams).toEqual([{ name: 'pay', role: 'member' }]);
  });
});

it('an address that is said to be unverified is not taken over', () => {
  expect(apply({ email: 'a@acme.example' }, { email: 'b@acme.example', email_verified: false }).email).toBe(
    'a@acme.example',
  );
});
