export * from './api';
export * from './cluster';
export * from './engines';
export * from './eventually';
export * from './product';
export * from './program';
export * from './runs';
export * from './scratch';
