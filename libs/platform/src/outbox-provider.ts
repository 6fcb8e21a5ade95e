import type { Topic } from '@crowsnest/contracts';
import { Outbox, type Dynamo } from '@crowsnest/dynamo';
import type { SharedTable } from '@crowsnest/entities';
import type { OnApplicationBootstrap, OnApplicationShutdown, Provider } from '@nestjs/common';
import { ServiceContext } from './service-context';

class ServiceOutbox extends Outbox implements OnApplicationBootstrap, OnApplicationShutdown {
  onApplicationBootstrap(): void {
    this.start();
  }

  /** Nest calls this once requests and consumers have drained. */
  onApplicationShutdown(): Promise<void> {
    return this.close();
  }
}

/** Provides an `Outbox` whose relay runs for as long as the service does. */
export function provideOutbox(topic: Topic, tableOf: (dynamo: Dynamo) => SharedTable): Provider {
  return {
    provide: Outbox,
    inject: [ServiceContext],
    useFactory: ({ dynamo, bus, logger, metrics }: ServiceContext): Outbox => {
      const outbox = new ServiceOutbox({ dynamo, table: tableOf(dynamo), bus, topic, logger });
      metrics.addOutboxGauge(() => outbox.ageSeconds);
      return outbox;
    },
  };
}
