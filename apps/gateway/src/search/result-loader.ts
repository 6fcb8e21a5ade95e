import {
  INTERNAL_SEARCH_ROUTES,
  ROUTES,
  type Caller,
  type LoadedThread,
  type SearchHit,
  type SearchResult,
} from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import { memoize } from 'es-toolkit';
import { presentDiagnosisResult, presentThreadResult, presentTicketResult } from '../domain/search-results';
import { BackendApi } from '../proxy/backend-api';
import type { PermittedMatches } from './match-finder';

/** Who searches, and the base of the links that they get. */
export interface Searcher {
  readonly caller: Caller;
  readonly publicUrl: string;
}

/** Loads matches from the services that own them. One that has been deleted or hidden since is left out. */
@Injectable()
export class ResultLoader {
  constructor(private readonly backends: BackendApi) {}

  /** Has an entry for each hit that is an issue or a pull request, unless it is gone. */
  async loadThreads(
    { caller, publicUrl }: Searcher,
    allHits: readonly SearchHit[],
  ): Promise<Map<SearchHit, LoadedThread>> {
    const hits = allHits.filter((hit) => 'repoId' in hit);
    if (hits.length === 0) return new Map();
    const { threads } = await this.backends.post(INTERNAL_SEARCH_ROUTES.loadThreads, { hits }, caller, publicUrl);
    return new Map(hits.flatMap((hit, index) => (threads[index] ? [[hit, threads[index]]] : [])));
  }

  async loadResults(searcher: Searcher, { hits, texts }: PermittedMatches): Promise<SearchResult[]> {
    const { caller, publicUrl } = searcher;
    const threads = await this.loadThreads(searcher, hits);
    const findTicketOfRepo = memoize(async (repo: string) =>
      (await this.backends.get(ROUTES.listTickets, { repo }, caller)).items.find(({ mergedInto }) => !mergedInto),
    );
    const load = async (hit: SearchHit): Promise<SearchResult | undefined> => {
      if ('repoId' in hit) {
        const thread = threads.get(hit);
        return thread && presentThreadResult(hit, thread, texts);
      }
      if (hit.kind === 'ticket') {
        const ticket = await this.backends.findById(ROUTES.getTicket, hit.id, caller);
        return ticket && presentTicketResult(ticket, texts, publicUrl);
      }
      const diagnosis = await this.backends.findById(ROUTES.getDiagnosis, hit.id, caller);
      return diagnosis && presentDiagnosisResult(diagnosis, await findTicketOfRepo(diagnosis.repo), texts, publicUrl);
    };
    return (await Promise.all(hits.map(load))).filter((result) => result !== undefined);
  }
}
