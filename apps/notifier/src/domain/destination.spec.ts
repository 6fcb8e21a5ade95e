import { describe, expect, it } from 'vitest';
import { parseDestination } from './destination';

// These tests only parse text. They open no connection.
describe('an address', () => {
  const linkLocal = [
    '169.254.169.254',
    '169.254.0.1.',
    '2852039166',
    '0xa9.0xfe.1.1',
    '[fe80::1]',
    '[::ffff:169.254.1.1]',
    '[64:ff9b::169.254.1.1]',
    '[fd00:ec2::254]',
  ];

  it.each(linkLocal)('%s is refused as link-local', (host) => {
    expect(() => parseDestination('webhook', { url: `http://${host}/x` }, {})).toThrow('link-local');
    expect(() => parseDestination('email', { url: `smtp://${host}`, to: 'a@b.example' }, {})).toThrow('link-local');
  });

  it.each(['127.0.0.1', '10.0.0.1', '169.253.0.1', '[::1]', '[fd00::1]', 'chat.internal'])('%s is allowed', (host) => {
    expect(parseDestination('slack', { url: `http://${host}/x` }, {}).url).toBe(`http://${host}/x`);
  });

  it('for mail may be bare or a list, where the server has SMTP', () => {
    expect(
      parseDestination('email', { url: 'a@b.example; Ops <ops@localhost>' }, { smtpUrl: 'smtp://mail' }).to,
    ).toEqual(['a@b.example', 'Ops <ops@localhost>']);
    expect(() => parseDestination('email', { url: 'mailto:a@b.example' }, {})).toThrow('CROWSNEST_SMTP_URL');
  });
});
