import { pathsOf, type Route } from '@crowsnest/contracts';
import { applyDecorators, HttpCode, RequestMapping, RequestMethod } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';

/** Binds a controller method to routes of the contract, and with it to their access rule. */
export function Serves(route: Route, ...twins: Route[]): MethodDecorator {
  const { method, access, status } = route;
  const misfit = twins.find((twin) => twin.method !== method || twin.access !== access || twin.status !== status);
  if (misfit) throw new Error(`${misfit.path} cannot share a method with ${route.path}`);
  return applyDecorators(
    RequestMapping({ method: RequestMethod[method], path: [route, ...twins].flatMap(pathsOf) }),
    HttpCode(status),
    RouteConfig({ route }),
  );
}
