import 'reflect-metadata';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { BusServer, RethrowErrorFilter } from '@crowsnest/bus';
import { ensureTables, StoreFormat } from '@crowsnest/dynamo';
import { tablesByService, type TableSpec } from '@crowsnest/entities';
import { errorCode, errorMessage, sleep, SetupError, UnavailableError } from '@crowsnest/utils';
import { localUrl, type Settings } from '@crowsnest/settings';
import { Module, type DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { areReadable, HealthService, HealthController } from './health';
import { CallerResolver } from './http/access';
import { httpAdapter } from './http/http-adapter';
import { ProblemFilter } from './http/problems';
import { GatewayIdentityResolver } from './http/gateway-identity-resolver';
import type { ServiceDefinition } from './service';
import { ServiceContext, type ServiceHost } from './service-context';
import { MetricsController } from './telemetry/metrics.controller';
import { ID_ONLY_TRACER } from './telemetry/tracer';
import { instrumentConsumers } from './telemetry/instrument-consumers';

export interface StartedService {
  /** Serves any connection that it is handed, whether or not it listens. */
  readonly server: Server;
  /** Listens on `HOST` and `PORT`, and returns the URL. */
  listen(): Promise<string>;
  /** One of its providers. */
  get<T>(token: { prototype: T }): T;
}

const STORE_WAIT_SECONDS = 20;
const IDLE_SWEEP_MS = 100;

@Module({})
class ServiceRoot {}

export async function startService(service: ServiceDefinition, host: ServiceHost): Promise<StartedService> {
  const { settings, bus, dynamo } = host;
  const tracer = settings.exportsTraces
    ? (await import('./telemetry/otlp-tracer')).otlpTracer(service.name)
    : ID_ONLY_TRACER;
  host.cleanup.add(() => tracer.close());
  const context = new ServiceContext(service.name, host, tracer);
  const { logger } = context;
  const tables = tablesByService(dynamo)[service.name];
  await prepareTables(tables, context);
  if (tables.length > 0) await new StoreFormat(dynamo, tables).upgrade(service.migrations ?? []);
  // Under `up`, the gateway speaks for the process.
  if (service.name === 'gateway' || !host.gatewayUrl) context.metrics.addProcessMetrics();

  const problems = new ProblemFilter(logger, settings.publicUrl);
  const app = await NestFactory.create<NestFastifyApplication>(
    rootModule(service, context),
    httpAdapter(context, problems, () => doorkeeper),
    { logger: false, bodyParser: false, abortOnError: false },
  );
  const doorkeeper: CallerResolver =
    service.name === 'gateway' ? app.get(CallerResolver) : new GatewayIdentityResolver(context.identitySigner);
  app.useGlobalFilters(problems);

  const strategy = new BusServer(service.name, bus, logger, instrumentConsumers(context));
  const consumers = app.connectMicroservice({ strategy }, { deferInitialization: true });
  consumers.useGlobalFilters(new RethrowErrorFilter());

  const health = app.get(HealthService);
  health.addComponentCheck(`${service.name}: store`, () => areReadable(tables));
  health.addComponentCheck(`${service.name}: bus`, async () => strategy.isReady() && (await bus.isReady()));

  host.cleanup.add(() => drain(app));
  await app.init();
  await app.getHttpAdapter().getInstance().ready();
  await app.startAllMicroservices();

  return { server: app.getHttpServer(), listen: () => listen(app, settings), get: (token) => app.get(token as never) };
}

/** Node closes the idle connections only once, and would wait for those that fall idle after their last answer. */
async function drain(app: NestFastifyApplication): Promise<void> {
  const sweep = setInterval(() => app.getHttpServer().closeIdleConnections(), IDLE_SWEEP_MS);
  await app.close().finally(() => clearInterval(sweep));
}

function rootModule(service: ServiceDefinition, context: ServiceContext): DynamicModule {
  return {
    module: ServiceRoot,
    global: true,
    imports: [service.module],
    controllers: [HealthController, MetricsController],
    providers: [HealthService, { provide: ServiceContext, useValue: context }],
    exports: [HealthService, ServiceContext],
  };
}

/** The store may be starting at the same time as we are. */
async function prepareTables(
  tables: readonly TableSpec[],
  { dynamo, settings, logger }: ServiceContext,
): Promise<void> {
  const giveUpAt = performance.now() + STORE_WAIT_SECONDS * 1000;
  for (let attempt = 1; ; attempt++) {
    try {
      return await ensureTables(dynamo, tables, settings.dynamo.createTables);
    } catch (error) {
      if (!(error instanceof UnavailableError)) throw error;
      const isUnreachable = /^E[A-Z_]+$/.test(errorCode(error.cause) ?? '');
      if (!isUnreachable || performance.now() > giveUpAt) {
        throw new SetupError(`${error.message}. Check DYNAMODB_ENDPOINT, DYNAMODB_REGION and the AWS credentials.`);
      }
      if (attempt === 1) logger.warn({ cause: error.message }, `Waiting up to ${STORE_WAIT_SECONDS} s for DynamoDB`);
      await sleep(1_000);
    }
  }
}

async function listen(app: NestFastifyApplication, { host, port }: Settings): Promise<string> {
  const fastify = app.getHttpAdapter().getInstance();
  try {
    await fastify.listen({ host, port });
  } catch (error) {
    if (errorCode(error) === 'EADDRINUSE')
      throw new SetupError(`Port ${port} on ${host} is already in use. Set PORT to another.`);
    throw new SetupError(`Cannot listen on port ${port} of ${host} (${errorMessage(error)}). Check HOST and PORT.`);
  }
  return localUrl(host, (fastify.server.address() as AddressInfo).port);
}
