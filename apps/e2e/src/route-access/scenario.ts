import { THINGS, VIEWS } from './resources';
import type { Grounds } from './test-environment';

const PLACEHOLDER = /\{(\w+)\}/g;

/** A first member, the owner, with her things and the people around her. Each is made when it is first named. */
export class Scene {
  private readonly made = new Map<string, string>();

  constructor(readonly grounds: Grounds) {}

  /** Puts the thing in the place of each `{name}`. */
  async fill(text: string): Promise<string> {
    for (const [, name = ''] of text.matchAll(PLACEHOLDER)) {
      const make = THINGS[name];
      if (!make) throw new Error(`Nothing is called {${name}}`);
      if (!this.made.has(name)) this.made.set(name, await make(this));
    }
    return text.replace(PLACEHOLDER, (_, name: string) => this.made.get(name) ?? '');
  }

  /** A request that has to succeed. */
  async must(
    who: 'owner' | 'member' | 'admin',
    method: string,
    path: string,
    body?: object,
  ): Promise<Record<string, unknown>> {
    const { admin } = this.grounds;
    const api = who === 'admin' ? admin : admin.as(await this.fill(`{${who}Token}`));
    const json = body && (await this.fill(JSON.stringify(body)));
    const answer = await api.send<Record<string, unknown>>(method, await this.fill(path), json);
    if (answer.status < 300) return answer.body;
    throw new Error(`${method} ${path} answered ${answer.status}: ${JSON.stringify(answer.body)}`);
  }

  /** How all that has been made now looks. */
  look(): Promise<unknown[]> {
    const views = Object.entries(VIEWS).filter(([name]) => this.made.has(name));
    return Promise.all(views.flatMap(([, [who, ...paths]]) => paths.map((path) => this.must(who, 'GET', path))));
  }
}
