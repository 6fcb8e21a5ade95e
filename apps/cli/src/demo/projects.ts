/** Made-up open-source projects, for the radars. */
import { DAY_MS } from '@crowsnest/utils';
import { createSeededRandom } from './seeded-random';

export interface Project {
  readonly id: number;
  readonly name: string;
  readonly description: string;
  readonly language: string;
  readonly createdAt: string;
  /** Stars gained on each day of its life, today first. */
  readonly dailyGains: number[];
  readonly stars: number;
  /** Newest first. */
  readonly releases: { tag: string; publishedAt: string }[];
}

/** Name, language, description, its age in days, stars a day, and how many days ago it took off. */
const PROJECT_SEEDS: readonly [string, string, string, number, number, number?][] = [
  ['demo-labs/tidepool', 'Rust', 'Run language models on a laptop', 300, 45, 3],
  ['demo-labs/lantern', 'Python', 'Traces and evaluations for agents', 240, 28, 24],
  ['demo-labs/kelp', 'Python', 'A vector index in one file', 140, 4, 2],
  ['demo-labs/sextant', 'Go', 'One gateway for many model servers', 800, 22],
  ['demo-labs/driftwood', 'TypeScript', 'Prompts as typed functions', 470, 6],
  ['demo-tools/bosun', 'Go', 'A task runner with a remote cache', 600, 14, 41],
  ['demo-tools/halyard', 'Rust', 'A formatter for every configuration file', 510, 31],
  ['demo-tools/capstan', 'TypeScript', 'Release notes from pull requests', 570, 3],
  ['demo-tools/buoy', 'Zig', 'A tiny uptime monitor', 160, 9, 12],
  ['demo-tools/mooring', 'Go', 'Pins and updates container images', 470, 8],
];

export function generateProjects(now: number): Project[] {
  return PROJECT_SEEDS.map(([name, language, description, ageDays, daily, spikeDaysAgo = -1], index) => {
    const random = createSeededRandom(index + 1);
    const dailyGains = Array.from({ length: ageDays }, (_, daysAgo) => {
      const surge = daysAgo <= spikeDaysAgo ? (120 + 14 * daily) * 0.7 ** (spikeDaysAgo - daysAgo) : 0;
      return Math.round((daily * (0.5 + random()) + surge) * (daysAgo === 0 ? 0.7 : 1));
    });
    const releases = [0, 1, 2, 3].map((age) => ({
      tag: `v${index % 3}.${9 - age}.0`,
      publishedAt: new Date(now - (Math.max(spikeDaysAgo, index) + 0.6 + age * 19) * DAY_MS).toISOString(),
    }));
    return {
      id: 9_001 + index,
      name,
      description,
      language,
      createdAt: new Date(now - (ageDays - 1) * DAY_MS).toISOString(),
      dailyGains,
      stars: dailyGains.reduce((sum, count) => sum + count),
      releases,
    };
  });
}
