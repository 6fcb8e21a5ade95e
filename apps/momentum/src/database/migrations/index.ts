import { createLifetimeHistory } from './009-lifetime-history';
import { createRadarSources } from './010-radar-sources';
import { createChartsAndFeeds } from './011-charts-and-feeds';
import { createRadars } from './001-radars';
import { createRepositories } from './002-repositories';
import { createMetrics } from './003-metrics';
import { createRepoCache } from './004-repo-cache';
import { createIndexes } from './005-indexes';
import { enableRowLevelSecurity } from './006-row-level-security';
import { createEventProjections } from './007-event-projections';
import { protectRemainingTables } from './008-remaining-row-level-security';

/** Never change a migration that has been released. */
export const MIGRATIONS = [
  createRadars,
  createRepositories,
  createMetrics,
  createRepoCache,
  createIndexes,
  enableRowLevelSecurity,
  createEventProjections,
  protectRemainingTables,
  createLifetimeHistory,
  createRadarSources,
  createChartsAndFeeds,
];
