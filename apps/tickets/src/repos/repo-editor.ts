import { randomUUID } from 'node:crypto';
import type { RepoNews, Ticket } from '@crowsnest/contracts';
import { VERSION_CONFLICT, retryOnConflict } from '@crowsnest/utils';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { RulesStore } from '../policy/rules.store';
import { Casework } from './casework';
import { Draft } from './draft';
import { DraftWriter } from './draft-writer';
import { followName } from './identify';
import { bearsName, haveRivalIds, idAlias, nameAlias, newRepo } from './repo';
import { Snapshots } from './snapshots';

/** Changes one repository and its ticket, for any cause but runs, which come in batches. */
@Injectable()
export class RepoEditor {
  constructor(
    private readonly context: ServiceContext,
    private readonly snapshots: Snapshots,
    private readonly rules: RulesStore,
    private readonly writer: DraftWriter,
  ) {}

  /** Returns the ticket as it then is. `decide` is called again if another writer gets in between. */
  edit(id: string, decide: (work: Casework) => void): Promise<Ticket | undefined> {
    return retryOnConflict(async () => {
      const [snapshot, rules] = await Promise.all([this.snapshots.readById(id), this.rules.current()]);
      if (!snapshot.repos.has(id)) return undefined;
      const draft = new Draft(snapshot);
      const work = new Casework(draft, id, rules, this.context.now().toISOString());
      decide(work);
      work.finish();
      return (await this.commit(draft)) ? work.ticket : VERSION_CONFLICT;
    });
  }

  /** Does nothing if the repository is not known. */
  async editNamed(news: RepoNews, decide: (work: Casework) => void): Promise<void> {
    const [byName, byId] = [nameAlias(news.repo), idAlias(news)];
    const draft = new Draft(await this.snapshots.readStore(byId ? [byName, byId] : [byName]));
    const namesake = draft.holderOf(byName);
    const isSame = namesake && bearsName(namesake, news.repo) && !(byId && haveRivalIds(namesake.aliases, [byId]));
    const repo = draft.holderOf(byId) ?? (isSame ? namesake : undefined);
    if (repo) await this.edit(repo.id, decide);
  }

  /** Does nothing if the repository's id is not known. */
  rename(news: RepoNews): Promise<void> {
    const aliases = [nameAlias(news.repo), idAlias(news)].filter((alias) => alias !== undefined);
    return retryOnConflict(async () => {
      const draft = new Draft(await this.snapshots.readStore(aliases));
      followName(draft, news, this.context.now().getTime());
      return (await this.commit(draft)) ? undefined : VERSION_CONFLICT;
    });
  }

  /** For a repository that is expected to report, and never has. */
  ensureKnown(name: string): Promise<void> {
    return retryOnConflict(async () => {
      const draft = new Draft(await this.snapshots.readStore([nameAlias(name)]));
      if (draft.holderOf(nameAlias(name))) return undefined;
      const id = randomUUID();
      draft.addRepo(newRepo(id, name));
      draft.point(nameAlias(name), id);
      return (await this.commit(draft)) ? undefined : VERSION_CONFLICT;
    });
  }

  private async commit(draft: Draft): Promise<boolean> {
    const change = this.writer.prepare(draft);
    return change.writes.length === 0 || (await this.writer.commitEach([change])).has(change);
  }
}
