import type { Route } from '@crowsnest/contracts';
import { applyDecorators, HttpCode, RequestMapping, RequestMethod } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';

/** Binds a controller method to a route of the contract, and with it to that route's access rule. */
export function Serves(route: Route): MethodDecorator {
  return applyDecorators(
    RequestMapping({ method: RequestMethod[route.method], path: route.path }),
    HttpCode(route.status),
    RouteConfig({ route }),
  );
}
