import { describe, expect, it } from 'vitest';
import { QueryFailedError } from 'typeorm';
import { isServerStarting, isTransientQueryError } from './transient-errors';

const errorWith = (fields) => Object.assign(new Error('It failed'), fields);

describe('a failed query', () => {
  it('is transient if a connection pooler reports a protocol violation, but not if PostgreSQL does', () => {
    const isTransient = (fields) => isTransientQueryError(new QueryFailedError('SELECT 1', [], errorWith(fields)));
    expect(isTransient({ code: '08P01' })).toBe(true);
    expect(isTransient({ code: '08P01', routine: 'exec_bind_message' })).toBe(false);
  });
});

describe('a failed first connection', () => {
  it.each([
    { code: 'ECONNREFUSED', syscall: 'connect' },
    { code: 'ENOENT', syscall: 'connect' },
    { code: 'EAI_AGAIN', syscall: 'getaddrinfo' },
    { code: '57P03' },
  ])('is worth waiting for with %j', (fields) => expect(isServerStarting(errorWith(fields))).toBe(true));

  it('is retried if every address of the host refused it', () => {
    const errors = [errorWith({ code: 'ECONNREFUSED' }), errorWith({ code: 'EADDRNOTAVAIL' })];
    // Node copies the first error's code to the aggregate.
    expect(isServerStarting(Object.assign(new AggregateError(errors), { code: errors[0].code }))).toBe(true);
  });

  it.each([
    { code: 'ERR_INVALID_URL' },
    { code: 'ERR_TLS_CERT_ALTNAME_INVALID' },
    { code: 'ENOENT', syscall: 'open' },
    { code: '28P01' },
  ])('is a mistake in the settings with %j', (fields) => expect(isServerStarting(errorWith(fields))).toBe(false));
});
