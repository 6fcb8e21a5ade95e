import { describe, expect, it } from 'vitest';
import { IdentitySigner } from './identity';

describe('IdentitySigner', () => {
  const signer = new IdentitySigner('secret');
  const request = { method: 'GET', url: '/api/v1/tickets' };
  const caller = { id: 'id', login: 'mona', role: 'member' };
  const header = signer.sign({ caller }, request, 0);

  it('returns the identity that was signed', () => {
    expect(signer.verify(header, request, 1_000)).toEqual({ caller });
  });

  it('rejects another secret, method or URL, and an expired signature', () => {
    expect(new IdentitySigner('other').verify(header, request, 0)).toBeUndefined();
    expect(signer.verify(header, { ...request, method: 'DELETE' }, 0)).toBeUndefined();
    expect(signer.verify(header, { ...request, url: '/api/v1/dead-letters' }, 0)).toBeUndefined();
    expect(signer.verify(header, request, 10 * 60_000)).toBeUndefined();
  });

  it('rejects changed claims and malformed headers', () => {
    const promoted = signer.sign({ caller: { ...caller, role: 'admin' } }, request, 0);
    for (const forged of [`${promoted.split('.')[0]}.${header.split('.')[1]}`, '', '.', 'é.é', undefined, [header]]) {
      expect(signer.verify(forged, request, 0)).toBeUndefined();
    }
  });
});
