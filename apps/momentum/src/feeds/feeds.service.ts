import {
  ApiError,
  isRepoAllowed,
  LIMITS,
  ROUTES,
  type Caller,
  type RadarDigest,
  type RadarDigestQuery,
} from '@crowsnest/contracts';
import { buildKeyedUrl, Clock, createKey, hashKey } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import { MOMENTUM_CONFIG, type MomentumConfig } from '../common/momentum.config';
import { Database } from '../database/database';
import { Radar } from '../database/entities';
import { startOfDay, toDayNumber } from '../domain/days';
import { getRadar } from '../radars/radars.store';
import { findRadarByFeedKey, listFeedItems, listRadarsInDigest, listWeeklyGains } from './feeds.store';
import { renderFeed } from './render-feed';

const MAX_RADARS_PER_DIGEST = 5;
const DIGEST_ITEMS_PER_RADAR = 3;
/** A digest counts at most this many signals and releases for a radar. */
const MAX_COUNTED_ITEMS = 1_000;

/** Serves a radar's activity outside Crowsnest: in its Atom feed, and in channels' digests. */
@Injectable()
export class FeedsService {
  constructor(
    @Inject(MOMENTUM_CONFIG) private readonly config: MomentumConfig,
    private readonly clock: Clock,
    private readonly database: Database,
  ) {}

  /** Returns the new URL. The previous one stops working. */
  async create(radarId: string, caller: Caller, publicUrl: string): Promise<string> {
    const { key, keyHash } = createKey();
    await this.saveKey(radarId, keyHash, caller);
    return toFeedUrl(publicUrl, key);
  }

  revoke(radarId: string, caller: Caller): Promise<void> {
    return this.saveKey(radarId, null, caller);
  }

  render(key: string, publicUrl: string): Promise<string> {
    return this.database.asService(async (sql) => {
      const radar = await findRadarByFeedKey(sql, hashKey(key));
      if (!radar) throw new ApiError('bad-signature', "The feed's key is wrong, or has been revoked.");
      const tomorrow = startOfDay(toDayNumber(this.clock.now()) + 1);
      const items = await listFeedItems(sql, radar.id, new Date(0), tomorrow, LIMITS.feedEntries);
      return renderFeed(radar, items, {
        self: toFeedUrl(publicUrl, key),
        crowsnest: publicUrl,
        github: this.config.github.webUrl,
      });
    });
  }

  summarizeForDigest(channelId: string, { from, to, repos }: RadarDigestQuery): Promise<RadarDigest[]> {
    const lastDay = toDayNumber(new Date(to));
    const isAllowed = ({ fullName }: { fullName: string }): boolean => isRepoAllowed(repos, fullName);
    return this.database.asService(async (sql) => {
      const digests: RadarDigest[] = [];
      for (const { id, name } of (await listRadarsInDigest(sql, channelId)).slice(0, MAX_RADARS_PER_DIGEST)) {
        const items = await listFeedItems(sql, id, new Date(from), startOfDay(lastDay + 1), MAX_COUNTED_ITEMS);
        const activity = items.map((item) => item.activity).filter(isAllowed);
        digests.push({
          name,
          topMovers: (await listWeeklyGains(sql, id, lastDay)).filter(isAllowed).slice(0, DIGEST_ITEMS_PER_RADAR),
          activity: activity.slice(0, DIGEST_ITEMS_PER_RADAR),
          activityCount: activity.length,
        });
      }
      return digests;
    });
  }

  private async saveKey(radarId: string, feed_key_hash: string | null, caller: Caller): Promise<void> {
    await this.database.asUser(caller, async (sql) =>
      sql.update(Radar, { id: (await getRadar(sql, radarId)).id }, { feed_key_hash }),
    );
  }
}

function toFeedUrl(publicUrl: string, key: string): string {
  return buildKeyedUrl(publicUrl, ROUTES.showRadarFeed, key, 'atom');
}
