import { describe, expect, it } from 'vitest';
import { getReleaseLevel } from './release-level';

describe("a release's level", () => {
  it.each([
    ['v2.0.0', [], 'major'],
    ['V2', [], 'major'],
    ['2.1', [], 'minor'],
    ['0.5.0', ['0.4.2'], 'minor'],
    ['v2.1.3', [], 'patch'],
    ['v3.0.1', ['v2.9.4'], 'major'],
    ['v2.10.1', ['v2.9.4'], 'minor'],
    ['v1.9.7', ['v2.0.0'], 'patch'],
    ['v2.0.0-rc.1', ['v1.0.0'], 'major'],
    ['v2.0.0', ['v1.4.2', 'v2.0.0-rc.1'], 'major'],
    ['2.3.0', ['2.2.0', '2.3.0b1', '2.3.0.dev4', '2.3.0-M1'], 'minor'],
    ['go1.22.0', ['go1.21.5', 'go1.22rc2'], 'minor'],
    ['v2.0.0-alpine', ['v2.0.0-bookworm'], 'patch'],
    ['v1.28.0+k3s2', ['v1.28.0+k3s1'], 'patch'],
    ['v2.0.0.1', ['v2.0.0'], 'patch'],
    ['v2.0.0+build.2', ['v2.0.0'], 'patch'],
    ['core@2.1.0', ['cli@2.1.0'], 'minor'],
    ['log4j-2.17.1', ['log4j-2.17.0'], 'patch'],
    ['nightly', [], null],
    ['b4567', [], null],
    ['dev2', [], null],
    ['2027-03-10', [], null],
  ])('of %s after %j is %s', (tag, earlier, level) => expect(getReleaseLevel(tag, earlier)).toBe(level));
});
