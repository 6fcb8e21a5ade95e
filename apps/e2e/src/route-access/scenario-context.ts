import type { TestEnvironment } from './test-environment';

/** What a resource factory can ask of its scenario. */
export interface ScenarioContext {
  readonly environment: TestEnvironment;
  /** Replaces each `{name}` with that resource, which is created if it does not exist yet. */
  fill(text: string): Promise<string>;
  /** Sends a request, and throws unless it succeeds. */
  request(
    who: 'owner' | 'member' | 'admin',
    method: string,
    path: string,
    body?: object,
  ): Promise<Record<string, unknown>>;
}
