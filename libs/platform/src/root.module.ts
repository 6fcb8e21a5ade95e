import { Module, type DynamicModule } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_PIPE } from '@nestjs/core';
import { CoreModule } from './core.module';
import type { ServiceDefinition } from './core/service-definition';
import type { ServiceHost } from './core/service-host';
import { HealthModule } from './health/health.module';
import { AuthGuard } from './http/auth.guard';
import { BodyGuard } from './http/body.guard';
import { CallerResolver } from './http/caller-resolver';
import { DiskSpaceGuard } from './http/disk-space.guard';
import { GatewayIdentityResolver } from './http/gateway-identity-resolver';
import { LargeBodyReader } from './http/large-body-reader';
import { MetricsController } from './http/metrics.controller';
import { NotFoundController } from './http/not-found.controller';
import type { ProblemFilter } from './http/problem.filter';
import { ZodValidationPipe } from './http/zod-validation.pipe';
import type { Telemetry } from './telemetry/telemetry';

/** Wraps a service's own module in what every service has. */
@Module({ imports: [HealthModule], controllers: [MetricsController, NotFoundController] })
export class RootModule {
  static register(
    service: ServiceDefinition,
    host: ServiceHost,
    telemetry: Telemetry,
    problemFilter: ProblemFilter,
  ): DynamicModule {
    return {
      module: RootModule,
      imports: [CoreModule.register(host, telemetry), service.module],
      providers: [
        // Every HTTP request of every service passes through these, in this order.
        { provide: APP_GUARD, useClass: AuthGuard },
        { provide: APP_GUARD, useClass: DiskSpaceGuard },
        { provide: APP_GUARD, useClass: BodyGuard },
        { provide: APP_PIPE, useClass: ZodValidationPipe },
        { provide: APP_FILTER, useValue: problemFilter },

        LargeBodyReader,

        // The gateway has its own resolver, which checks tokens and sessions.
        ...(service.name === 'gateway' ? [] : [{ provide: CallerResolver, useClass: GatewayIdentityResolver }]),
      ],
    };
  }
}
