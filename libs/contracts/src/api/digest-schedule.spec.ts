import { describe, expect, it } from 'vitest';
import { parseInput } from '../common/api-error';
import { newDigestScheduleSchema } from './digest-schedule';

const parse = (field, input) =>
  parseInput(newDigestScheduleSchema, { day: 'friday', time: '09:00', [field]: input })[field];

describe('a digest schedule', () => {
  it.each([
    ['day', ' Fri ', 'friday'],
    ['day', 'Thurs.', 'thursday'],
    ['day', 'MONDAYS', 'monday'],
    ['time', '9:05', '09:05'],
    ['time', '17', '17:00'],
    ['time', '5.30 PM', '17:30'],
    ['time', '12am', '00:00'],
    ['time', '12:15pm', '12:15'],
    ['timeZone', 'america/new york', 'America/New_York'],
    ['timeZone', 'Asia/Kolkata', 'Asia/Kolkata'],
    ['timeZone', 'utc', 'UTC'],
    ['timeZone', undefined, 'UTC'],
  ])('reads the %s %j', (field, input, expected) => {
    expect(parse(field, input)).toBe(expected);
  });

  it.each([
    ['day', 'daily'],
    ['day', 's'],
    ['time', '24:00'],
    ['time', '9:60'],
    ['time', '13pm'],
    ['time', ''],
    ['timeZone', 'BST'],
    ['timeZone', 'Europe/Berln'],
  ])('refuses the %s %j', (field, input) => {
    expect(() => parse(field, input)).toThrow(`${field} must be`);
  });
});
