/** Injection tokens for what is not a class. `CoreModule` provides them all. */

/** The service's pino `Logger`. Nest's own logger is shared by every app in a process, so it is not used. */
export const LOGGER = Symbol('LOGGER');

/** The `Bus`: Kafka or the embedded log. */
export const BUS = Symbol('BUS');

export const TRACER = Symbol('TRACER');

/** All `Settings`. Inject it only in a module's factories; give a provider its own part with `provideSettings`. */
export const SETTINGS = Symbol('SETTINGS');
