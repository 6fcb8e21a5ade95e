import { lookup, type LookupAddress } from 'node:dns';
import type { LookupFunction } from 'node:net';
import { isLinkLocal } from '../domain/destination';

/** The code of the error with which a look-up is refused. */
export const LINK_LOCAL = 'LINK_LOCAL';

/** It checks the very addresses that are dialled, so a name cannot change its answer in between. */
export const guardedLookup: LookupFunction = (hostname, options, done) => {
  lookup(hostname, { ...options, all: true }, (error, found: LookupAddress[] = []) => {
    const [first = { address: '', family: 0 }] = found;
    const refusal =
      error ??
      (found.some(({ address }) => isLinkLocal(address))
        ? Object.assign(new Error(LINK_LOCAL), { code: LINK_LOCAL })
        : null);
    done(refusal, options.all ? found : first.address, first.family);
  });
};
