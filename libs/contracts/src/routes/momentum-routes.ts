import {
  activitySchema,
  issueMetricSchema,
  releaseSchema,
  repositoryQuerySchema,
  repositorySchema,
  seriesQuerySchema,
  starMetricSchema,
  weeklyStarsSchema,
} from '../api/momentum';
import { hiddenRepoSchema } from '../api/radar-sources';
import {
  newRadarSchema,
  radarLimitsSchema,
  radarPatchSchema,
  radarRepoPatchSchema,
  radarRepoRequestSchema,
  radarRepoSchema,
  radarSchema,
  starredPageSchema,
  starredRepoQuerySchema,
  starredSyncRequestSchema,
  starredSyncSchema,
} from '../api/radars';
import {
  issuedStarChartSchema,
  keyUrlSchema,
  newStarChartSchema,
  starChartQuerySchema,
  starChartSchema,
} from '../api/star-charts';
import { importQuerySchema, importResultSchema } from '../api/star-import';
import { pageQuerySchema, pageSchema } from '../common/paging';
import type { Route } from '../common/route';

const radars = { service: 'momentum', tag: 'Radars', access: 'member', method: 'GET', status: 200 } as const;
const momentum = { ...radars, tag: 'Momentum' } as const;
const series = { ...momentum, query: seriesQuerySchema } as const;

const charts = { ...radars, tag: 'Star charts', path: '/api/v1/charts' } as const;

const RADAR = '/api/v1/radars/:id';
const REPOSITORY = '/api/v1/repositories/:githubRepoId';

export const MOMENTUM_ROUTES = {
  listRadars: {
    ...radars,
    path: '/api/v1/radars',
    summary: 'List my radars',
    query: pageQuerySchema,
    response: pageSchema(radarSchema),
  },
  createRadar: {
    ...radars,
    method: 'POST',
    path: '/api/v1/radars',
    summary: 'Create a radar',
    referencesChannels: true,
    body: newRadarSchema,
    bodyExample: { name: 'AI tools' },
    status: 201,
    response: radarSchema,
    errors: { 422: 'The limit on radars has been reached' },
  },
  getRadarLimits: {
    ...radars,
    path: '/api/v1/radars/limits',
    summary: 'Show the limits of my radars',
    response: radarLimitsSchema,
  },
  getRadar: { ...radars, path: RADAR, summary: 'Get a radar', response: radarSchema },
  updateRadar: {
    ...radars,
    method: 'PATCH',
    path: RADAR,
    summary: 'Change a radar',
    referencesChannels: true,
    body: radarPatchSchema,
    response: radarSchema,
  },
  deleteRadar: { ...radars, method: 'DELETE', path: RADAR, summary: 'Delete a radar', status: 204 },
  refreshRadar: {
    ...radars,
    method: 'POST',
    path: `${RADAR}/refresh`,
    summary: "List and rank the candidates of a radar's source now",
    response: radarSchema,
    errors: { 409: 'The radar has no source' },
  },
  listRadarRepos: {
    ...radars,
    path: `${RADAR}/repos`,
    summary: "List a radar's repositories",
    query: pageQuerySchema,
    response: pageSchema(radarRepoSchema),
  },
  addRadarRepo: {
    ...radars,
    method: 'POST',
    path: `${RADAR}/repos`,
    summary: 'Track a repository',
    body: radarRepoRequestSchema,
    bodyExample: { repo: 'ollama/ollama' },
    status: 201,
    response: radarRepoSchema,
    errors: { 409: 'It is on this radar already', 422: 'The radar, or my radars together, are full' },
  },
  updateRadarRepo: {
    ...radars,
    method: 'PATCH',
    path: `${RADAR}/repos/:githubRepoId`,
    summary: "Pin a repository, or let the radar's source replace it",
    body: radarRepoPatchSchema,
    bodyExample: { isPinned: true },
    status: 204,
    errors: { 409: 'The radar has no source' },
  },
  removeRadarRepo: {
    ...radars,
    method: 'DELETE',
    path: `${RADAR}/repos/:githubRepoId`,
    summary: 'Take a repository off a radar, and hide it from the source',
    status: 204,
  },
  listHiddenRepos: {
    ...radars,
    path: `${RADAR}/hidden`,
    summary: "List the repositories that a radar's source may not choose",
    query: pageQuerySchema,
    response: pageSchema(hiddenRepoSchema),
  },
  unhideRepo: {
    ...radars,
    method: 'DELETE',
    path: `${RADAR}/hidden/:githubRepoId`,
    summary: "Let a radar's source choose a repository again",
    status: 204,
  },
  createRadarFeed: {
    ...radars,
    method: 'POST',
    path: `${RADAR}/feed`,
    summary: "Create the URL of a radar's Atom feed, and revoke the previous one",
    status: 201,
    response: keyUrlSchema,
  },
  revokeRadarFeed: {
    ...radars,
    method: 'DELETE',
    path: `${RADAR}/feed`,
    summary: "Revoke a radar's feed",
    status: 204,
  },
  showRadarFeed: {
    ...radars,
    path: '/feeds/:key',
    access: 'signature',
    summary: "Get a radar's signals and releases as Atom",
  },
  listStarred: {
    ...radars,
    path: '/api/v1/starred',
    summary: 'List my GitHub stars, as candidates for radars',
    query: starredRepoQuerySchema,
    response: starredPageSchema,
  },
  syncStarred: {
    ...radars,
    method: 'POST',
    path: '/api/v1/starred/sync',
    summary: "Fetch a GitHub login's public stars",
    body: starredSyncRequestSchema,
    response: starredSyncSchema,
    errors: { 404: 'GitHub has no such login' },
  },

  listActivity: {
    ...momentum,
    path: '/api/v1/activity',
    summary: 'List signals and releases on my radars, newest first',
    query: pageQuerySchema,
    response: pageSchema(activitySchema),
  },
  listRepositories: {
    ...momentum,
    path: '/api/v1/repositories',
    summary: 'Find a repository, or list the top movers',
    query: repositoryQuerySchema,
    response: pageSchema(repositorySchema),
  },
  getRepository: {
    ...momentum,
    path: REPOSITORY,
    summary: 'Get a repository, at most an hour old',
    response: repositorySchema,
  },
  refreshRepository: {
    ...momentum,
    method: 'POST',
    path: `${REPOSITORY}/refresh`,
    summary: 'Sync a repository now, bypassing the cache',
    response: repositorySchema,
  },
  listStarMetrics: {
    ...series,
    path: `${REPOSITORY}/stars`,
    summary: 'List daily star counts, oldest first',
    response: pageSchema(starMetricSchema),
  },
  listWeeklyStars: {
    ...series,
    path: `${REPOSITORY}/weekly-stars`,
    summary: "List one star count for each week of the repository's life, oldest first",
    response: pageSchema(weeklyStarsSchema),
  },
  listIssueMetrics: {
    ...series,
    path: `${REPOSITORY}/issues`,
    summary: 'List daily issue metrics, oldest first',
    response: pageSchema(issueMetricSchema),
  },
  listReleases: {
    ...series,
    path: `${REPOSITORY}/releases`,
    summary: 'List releases, oldest first',
    response: pageSchema(releaseSchema),
  },
  importStarMetrics: {
    ...momentum,
    method: 'POST',
    path: '/api/v1/star-metrics/import',
    access: 'admin',
    summary: 'Import star history',
    description:
      'Takes a CSV with the columns `date`, `repo` and `stars`, or an export of star-history, plain or gzipped. With `Accept: application/x-ndjson` it responds with lines of progress, followed by the result. With `Accept: application/x-ndjson; stages=all` the lines begin while the file is checked, and a bad row is reported in the last line.',
    query: importQuerySchema,
    isUpload: true,
    response: importResultSchema,
  },

  createStarChart: {
    ...charts,
    method: 'POST',
    summary: 'Create a star chart to embed, with a read-only key in its URL',
    body: newStarChartSchema,
    bodyExample: { repos: ['ollama/ollama'] },
    status: 201,
    response: issuedStarChartSchema,
    errors: { 404: 'A repository does not exist, or is private', 422: 'The limit on charts has been reached' },
  },
  listStarCharts: {
    ...charts,
    summary: "List my star charts, or as an admin everyone's",
    query: pageQuerySchema,
    response: pageSchema(starChartSchema),
  },
  revokeStarChart: {
    ...charts,
    method: 'DELETE',
    path: '/api/v1/charts/:id',
    summary: "Revoke my star chart, or as an admin anyone's",
    status: 204,
  },
  showStarChart: {
    ...charts,
    path: '/charts/:key',
    access: 'signature',
    summary: 'Get a star chart as SVG',
    query: starChartQuerySchema,
  },
} as const satisfies Record<string, Route>;
