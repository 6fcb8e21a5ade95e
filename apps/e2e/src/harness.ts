/** What the browser tests and the scripts in `tools` use, bundled because they cannot compile NestJS's decorators. */
export * from '@crowsnest/testing';
export { clusterChaos } from './chaos/cluster-chaos';
export { embeddedChaos } from './chaos/embedded-chaos';
export { writeFormatSample } from './operations/format-sample';
export { runSchemathesis } from './route-access/schemathesis';
export { AllServicesFixture } from './cross-service/all-services-fixture';
