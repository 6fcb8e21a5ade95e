import {
  activitySchema,
  issueMetricSchema,
  releaseSchema,
  repositoryQuerySchema,
  repositorySchema,
  seriesQuerySchema,
  starMetricSchema,
} from '../api/momentum';
import {
  newRadarSchema,
  radarLimitsSchema,
  radarPatchSchema,
  radarRepoRequestSchema,
  radarRepoSchema,
  radarSchema,
  starredRepoSchema,
  starredSyncRequestSchema,
  starredSyncSchema,
} from '../api/radars';
import { importQuerySchema, importResultSchema } from '../api/star-import';
import { pageQuerySchema, pageSchema } from '../common/paging';
import type { Route } from '../common/route';

const radars = { service: 'momentum', tag: 'Radars', access: 'member', method: 'GET', status: 200 } as const;
const momentum = { ...radars, tag: 'Momentum' } as const;
const series = { ...momentum, query: seriesQuerySchema } as const;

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
    summary: 'Rename a radar, or set its channels',
    referencesChannels: true,
    body: radarPatchSchema,
    response: radarSchema,
  },
  deleteRadar: { ...radars, method: 'DELETE', path: RADAR, summary: 'Delete a radar', status: 204 },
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
  removeRadarRepo: {
    ...radars,
    method: 'DELETE',
    path: `${RADAR}/repos/:githubRepoId`,
    summary: 'Take a repository off a radar',
    status: 204,
  },
  listStarred: {
    ...radars,
    path: '/api/v1/starred',
    summary: 'List my GitHub stars, as candidates for radars',
    query: pageQuerySchema,
    response: pageSchema(starredRepoSchema),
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
      'Takes a CSV with the columns `date`, `repo` and `stars`, plain or gzipped. With `Accept: application/x-ndjson` it responds with lines of progress, followed by the result. With `Accept: application/x-ndjson; stages=all` the lines begin while the file is checked, and a bad row is reported in the last line.',
    query: importQuerySchema,
    isUpload: true,
    response: importResultSchema,
  },
} as const satisfies Record<string, Route>;
