import { ROUTES, type Delivery, type DeliveryQuery, type Page } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller, Query } from '@nestjs/common';
import { RecentDeliveries } from './recent-deliveries';

@Controller()
export class DeliveriesController {
  constructor(private readonly deliveries: RecentDeliveries) {}

  @Serves(ROUTES.listDeliveries)
  list(@Query({ schema: ROUTES.listDeliveries.query }) query: DeliveryQuery): Promise<Page<Delivery>> {
    return this.deliveries.list(query);
  }
}
