import { ROUTES, type Delivery, type DeliveryQuery, type Page } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller, Query } from '@nestjs/common';
import { DeliveriesService } from './deliveries.service';

@Controller()
export class DeliveriesController {
  constructor(private readonly deliveries: DeliveriesService) {}

  @Serves(ROUTES.listDeliveries)
  list(@Query({ schema: ROUTES.listDeliveries.query }) query: DeliveryQuery): Promise<Page<Delivery>> {
    return this.deliveries.list(query);
  }
}
