import { ApiError, isIgnored, ROUTES, type Caller, type Delivery, type Page, type Policy } from '@crowsnest/contracts';
import { UnavailableError } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { uniq } from 'es-toolkit';
import pMap from 'p-map';
import { BackendApi } from '../proxy/backend-api';

const CONCURRENT_READS = 8;

/** The ingest service lists the deliveries, but only the tickets service knows whether their workflows count. */
@Injectable()
export class DeliveriesService {
  constructor(private readonly backends: BackendApi) {}

  async list(query: Record<string, string>, caller: Caller): Promise<Page<Delivery>> {
    const page = await this.backends.get(ROUTES.listDeliveries, query, caller);
    const policies = await this.getPolicies(uniq(page.items.flatMap((delivery) => getRunRepo(delivery) ?? [])), caller);
    return { ...page, items: page.items.map((delivery) => applyPolicy(delivery, policies.get(getRunRepo(delivery)))) };
  }

  /** Returns none while the tickets service is down, because the deliveries are needed most during an outage. */
  private async getPolicies(repos: readonly string[], caller: Caller): Promise<Map<string | undefined, Policy>> {
    const read = async (repo: string): Promise<[string, Policy]> => [
      repo,
      await this.backends.get(ROUTES.getPolicy, { repo }, caller),
    ];
    try {
      return new Map(await pMap(repos, read, { concurrency: CONCURRENT_READS }));
    } catch (error) {
      if (error instanceof UnavailableError || error instanceof ApiError) return new Map();
      throw error;
    }
  }
}

/** Only an accepted delivery of one run has a status. */
function getRunRepo({ status, repos }: Delivery): string | undefined {
  return status ? repos[0] : undefined;
}

function applyPolicy(delivery: Delivery, policy: Policy | undefined): Delivery {
  if (!policy) return delivery;
  const { status, workflowId, workflowName, reason } = delivery;
  if (isIgnored(policy, { workflowId, workflowName: workflowName ?? undefined }))
    return {
      ...delivery,
      isIgnoredByPolicy: true,
      reason: `A ${status} of a workflow that the policy now ignores.`,
    };
  return {
    ...delivery,
    isIgnoredByPolicy: false,
    reason: status === 'failure' ? 'A failure of a workflow that the policy now counts.' : reason,
  };
}
