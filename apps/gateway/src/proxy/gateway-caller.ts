import type { Caller } from '@crowsnest/contracts';

/** The caller of the requests that the gateway makes on its own behalf. */
export const GATEWAY_CALLER: Caller = {
  id: '00000000-0000-0000-0000-000000000000',
  login: 'crowsnest',
  role: 'member',
};
