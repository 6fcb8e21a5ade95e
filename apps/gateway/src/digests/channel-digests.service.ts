import {
  ApiError,
  DIGEST_DAYS,
  INTERNAL_DIGEST_ROUTES,
  ROUTES,
  type Caller,
  type ChannelDelivery,
  type Digest,
  type DueDigest,
} from '@crowsnest/contracts';
import { Clock } from '@crowsnest/platform';
import { addDays, UnavailableError } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { isServiceMissing } from '../common/optional-services';
import { BackendApi } from '../proxy/backend-api';
import { GATEWAY_CALLER } from '../proxy/gateway-caller';
import { DigestComposer } from './digest-composer';

/** The caller of scheduled digests. Everything in a digest is visible to every member. */
const SCHEDULER: Caller = { ...GATEWAY_CALLER, role: 'admin' };

@Injectable()
export class ChannelDigestsService {
  constructor(
    private readonly clock: Clock,
    private readonly backends: BackendApi,
    private readonly composer: DigestComposer,
  ) {}

  async preview(channelId: string, caller: Caller): Promise<Digest> {
    const channel = await this.backends.findById(ROUTES.getChannel, channelId, caller);
    if (!channel) throw new ApiError('not-found', 'There is no channel with this id.');
    const to = addDays(this.clock.now().toISOString(), -1);
    const { teams, repos } = channel;
    return this.composer.compose(
      { days: DIGEST_DAYS, to, teams: teams ?? undefined, repos: repos ?? undefined },
      caller,
      channel.id,
    );
  }

  async sendNow(channelId: string, caller: Caller): Promise<ChannelDelivery> {
    const digest = await this.preview(channelId, caller);
    const answer = await this.backends.postById(INTERNAL_DIGEST_ROUTES.queue, channelId, { digest }, caller);
    if (!answer?.delivery) throw new UnavailableError('The channel changed while its digest was composed');
    return answer.delivery;
  }

  /** Nothing is due in an installation without a notifier. */
  async listDue(): Promise<DueDigest[]> {
    try {
      return (await this.backends.get(INTERNAL_DIGEST_ROUTES.listDue, {}, SCHEDULER)).items;
    } catch (error) {
      if (isServiceMissing(error)) return [];
      throw error;
    }
  }

  /** Returns false if another replica was first, or if the channel has changed. */
  async sendDue({ channelId, dueAt, from, to, teams, repos }: DueDigest): Promise<boolean> {
    const query = { from, to, teams: teams ?? undefined, repos: repos ?? undefined };
    const digest = await this.composer.compose(query, SCHEDULER, channelId);
    const answer = await this.backends.postById(INTERNAL_DIGEST_ROUTES.queue, channelId, { digest, dueAt }, SCHEDULER);
    return Boolean(answer?.delivery);
  }
}
