import { getRoutePaths, type Route } from '@crowsnest/contracts';
import { applyDecorators, HttpCode, RequestMapping, RequestMethod } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';

/** Binds a controller method to routes of the contract, and with it to their access rule. */
export function Serves(route: Route, ...otherRoutes: Route[]): MethodDecorator {
  const { method, access, status } = route;
  const mismatch = otherRoutes.find(
    (other) => other.method !== method || other.access !== access || other.status !== status,
  );
  if (mismatch) throw new Error(`${mismatch.path} cannot share a method with ${route.path}`);
  return applyDecorators(
    RequestMapping({ method: RequestMethod[method], path: [route, ...otherRoutes].flatMap(getRoutePaths) }),
    HttpCode(status),
    RouteConfig({ route }),
  );
}
