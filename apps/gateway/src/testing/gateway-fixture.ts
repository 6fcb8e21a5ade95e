import { startService, type ServiceHost, type StartedService } from '@crowsnest/platform';
import type { Environment } from '@crowsnest/settings';
import { Api, engineEnvironment, FakeGithub, openTestHost, TestClock, type Cleanup } from '@crowsnest/testing';
import { gatewayService } from '../app.module';

const ADMIN_TOKEN = 'admin-token';

/** The gateway on fresh engines, beside a fake GitHub and with no service behind it. */
export interface GatewayFixture {
  readonly admin: Api;
  /** A client without a token. */
  readonly anyone: Api;
  readonly clock: TestClock;
  readonly github: FakeGithub;
  readonly host: ServiceHost;
  readonly service: StartedService;
}

export async function startGateway(cleanup: Cleanup, settings: Environment = {}): Promise<GatewayFixture> {
  const clock = TestClock.running();
  const github = await FakeGithub.start(cleanup, clock.now);
  const environment = {
    ...engineEnvironment(),
    CROWSNEST_ADMIN_TOKEN: ADMIN_TOKEN,
    GITHUB_API_URL: github.url,
    CROWSNEST_GITHUB_CLIENT_ID: github.app.id,
    CROWSNEST_GITHUB_CLIENT_SECRET: github.app.secret,
    CROWSNEST_GITHUB_ALLOW: 'Octocat, acme',
    ...settings,
  };
  const host = { ...(await openTestHost(cleanup, environment)), now: clock.now };
  const service = await startService(gatewayService({}), host);
  const admin = new Api(await service.listen(), ADMIN_TOKEN);
  return { admin, anyone: admin.as(undefined), clock, github, host, service };
}
