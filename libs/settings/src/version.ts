/** Filled in from package.json by the build. */
declare const CROWSNEST_VERSION: string | undefined;

export const VERSION: string = typeof CROWSNEST_VERSION === 'string' ? CROWSNEST_VERSION : 'unbuilt';
