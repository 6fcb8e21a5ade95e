import { addMilliseconds } from '@crowsnest/utils';
import { describe, expect, it } from 'vitest';
import { at, edit, failure, given, pass, timer, withPolicy } from '../../testing/scenario';
import { getNextTimer } from './next-timer';

const hourly = withPolicy({ expectRuns: [{ workflow: 'CI', within: '1h' }] });

describe('getNextTimer', () => {
  it('sets no timer if nothing is awaited', () => {
    expect(getNextTimer(given().when(failure(1)), undefined, at(1))).toBeUndefined();
  });

  it('picks the earlier of the snooze and the expected run', () => {
    expect(getNextTimer(hourly.when(failure(1)), undefined, at(1))).toBe(at(61));
    expect(getNextTimer(hourly.given(failure(1)).when(edit(2, { snoozedUntil: at(30) })), at(61), at(2))).toBe(at(30));
  });

  it('keeps a timer that has become too early, and sets the next one when it fires', () => {
    expect(getNextTimer(hourly.given(pass(1)).when(pass(30)), at(61), at(30))).toBe(at(61));
    expect(getNextTimer(hourly.given(pass(1), pass(30)).when(timer(61)), at(61), at(61))).toBe(at(90));
  });

  it('never sets a timer in the past', () => {
    expect(getNextTimer(hourly.when(pass(1)), undefined, at(500))).toBe(addMilliseconds(at(500), 1));
  });
});
