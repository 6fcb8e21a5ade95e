import { describe, expect, it } from '@jest/globals';
import { IdentitySigner } from './identity';

describe('IdentitySeal', () => {
  const seal = new IdentitySigner('secret');
  const request = { method: 'GET', url: '/api/v1/tickets' };
  const caller = { id: 'id', login: 'mona', role: 'member' };
  const header = seal.sign({ caller }, request, 0);

  it('vouches for the caller', () => {
    expect(seal.verify(header, request, 1_000)).toEqual({ caller });
  });

  it('holds for no other secret, method or URL, and not for long', () => {
    expect(new IdentitySigner('other').verify(header, request, 0)).toBeUndefined();
    expect(seal.verify(header, { ...request, method: 'DELETE' }, 0)).toBeUndefined();
    expect(seal.verify(header, { ...request, url: '/api/v1/dead-letters' }, 0)).toBeUndefined();
    expect(seal.verify(header, request, 10 * 60_000)).toBeUndefined();
  });

  it('refuses changed claims and rubbish', () => {
    const promoted = seal.sign({ caller: { ...caller, role: 'admin' } }, request, 0);
    for (const forged of [`${promoted.split('.')[0]}.${header.split('.')[1]}`, '', '.', 'é.é', undefined, [header]]) {
      expect(seal.verify(forged, request, 0)).toBeUndefined();
    }
  });
});
