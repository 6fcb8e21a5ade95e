import type { ReleaseLevel } from '@crowsnest/contracts';

interface Version {
  /** The text before the numbers, which tells the packages of one repository apart. */
  readonly prefix: string;
  readonly major: number;
  readonly minor: number;
  readonly isFirstOfMinor: boolean;
  readonly isPreview: boolean;
}

/** A single number counts only after a `v`, so that build numbers and dates do not. */
const VERSION = /(?<![\d.])(?:v?(\d+)\.(\d+)((?:\.\d+)*)|(?<![a-z])v(\d+))/i;
/** What follows the numbers in `2.0.0-rc.1` or `2.0.0b1`. Not every project marks these as prereleases on GitHub. */
const PREVIEW_SUFFIX = /^[-._]?(?:(?:alpha|beta|rc|pre|preview|dev|canary|next|nightly|snapshot)(?![a-z])|[abm]\d)/i;

/**
 * Returns which part of its version a release raises, or null if its tag has no version. A release can begin a new
 * line without ending in zeros, as 3.0.1 does after 2.9.4, so the tags of the earlier releases count too.
 */
export function getReleaseLevel(tag: string, earlierTags: readonly string[]): ReleaseLevel | null {
  const version = parseVersion(tag);
  if (!version) return null;
  const { prefix, major, minor, isFirstOfMinor } = version;
  const earlier = earlierTags
    .flatMap((other) => parseVersion(other) ?? [])
    .filter((other) => other.prefix === prefix && !other.isPreview);
  const sameMajor = earlier.filter((other) => other.major === major);
  if (sameMajor.some((other) => other.minor === minor)) return 'patch';

  const isAboveAll = (versions: readonly Version[], part: 'major' | 'minor'): boolean =>
    versions.length > 0 && versions.every((other) => other[part] < version[part]);
  if ((isFirstOfMinor && minor === 0) || isAboveAll(earlier, 'major')) return 'major';
  return isFirstOfMinor || isAboveAll(sameMajor, 'minor') ? 'minor' : 'patch';
}

function parseVersion(tag: string): Version | undefined {
  const match = VERSION.exec(tag);
  if (!match) return undefined;
  const [, major, minor = '0', rest = '', onlyMajor] = match;
  return {
    prefix: tag.slice(0, match.index).toLowerCase(),
    major: Number(major ?? onlyMajor),
    minor: Number(minor),
    isFirstOfMinor: !/[1-9]/.test(rest),
    isPreview: PREVIEW_SUFFIX.test(tag.slice(match.index + match[0].length)),
  };
}
