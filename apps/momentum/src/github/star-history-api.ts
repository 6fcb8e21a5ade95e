import { undefinedIfRejected, type GithubReader } from '@crowsnest/github';
import * as z from 'zod';
import { toDayNumber } from '../domain/days';
import type { StarReading } from '../domain/signals';
import type { GainsOfWeek } from '../domain/weekly-history';
import { countSchema, parseResponse, type GithubRepo } from './schemas';

const weekSchema = z.object({ week: z.int(), days: z.array(countSchema) });

const WEEKS_PER_PAGE = 30;
/** GitHub serves no pages of history beyond this one. */
const LAST_PAGE = 100;
const MAX_DAILY_HISTORY_PAGES = 40;

/** Weeks come newest first. A server without the route answers 404. */
export async function fetchHistoryPage(
  github: GithubReader,
  fullName: string,
  page: number,
): Promise<{ weeks: GainsOfWeek[]; isLast: boolean }> {
  const { body } = await github.get(`/repos/${fullName}/stargazers/history?per_page=${WEEKS_PER_PAGE}&page=${page}`);
  const weeks = parseResponse(z.array(weekSchema), body).map(({ week, days }) => ({
    firstDay: Math.round(week / 86_400),
    gains: days,
  }));
  return { weeks, isLast: weeks.length < WEEKS_PER_PAGE || page >= LAST_PAGE };
}

/**
 * Computes the star count of each day from `from` to yesterday, by subtracting later stars from today's count. Daily
 * snapshots are taken at the start of a day, so missed days use `start` to match them. The first backfill uses `end`,
 * which leads up to the first snapshot.
 */
export async function fetchStarHistory(
  github: GithubReader,
  repo: GithubRepo,
  from: number,
  today: number,
  countAt: 'start' | 'end',
): Promise<StarReading[]> {
  const first = Math.max(from, repo.created_at ? toDayNumber(new Date(repo.created_at)) : 0);
  const history: StarReading[] = [];
  let stars = repo.stargazers_count;
  for (let page = 1; first < today && page <= (github.hasToken ? MAX_DAILY_HISTORY_PAGES : 1); page++) {
    const { weeks = [], isLast = true } =
      (await undefinedIfRejected(fetchHistoryPage(github, repo.full_name, page))) ?? {};
    const newestFirst = weeks.flatMap(({ firstDay, gains }) =>
      gains.map((gained, index) => ({ day: firstDay + index, gained })).reverse(),
    );
    for (const { day, gained } of newestFirst) {
      if (day < first || stars < gained) return history;
      if (day < today) history.push({ day, stars: countAt === 'start' ? stars - gained : stars });
      stars -= gained;
    }
    if (isLast) break;
  }
  return history;
}
