/** Who is behind a run. Names are shown to everyone, so an address is moved out of them. */
import { truncate, type Run } from '@crowsnest/contracts';
import * as z from 'zod';

type People = Pick<Run, 'commitAuthor' | 'commitAuthorEmail' | 'actor'>;

const MAX_NAME_CHARACTERS = 100;
const ADDRESS = /[^\s<>()@"]+@[^\s<>()@"]+/;

const optionalText = z.string().nullish().catch(undefined);

/** A user or a commit's author in a payload. A malformed one is dropped, and does not cost the run. */
export const personSchema = z
  .object({ name: optionalText, email: optionalText, login: optionalText, username: optionalText })
  .nullish()
  .catch(undefined);

export function toPeople({
  commitAuthor,
  commitAuthorEmail,
  actor,
}: { [Field in keyof People]?: string | null }): People {
  return {
    commitAuthor: toName(commitAuthor),
    commitAuthorEmail: (findAddress(commitAuthorEmail) ?? findAddress(commitAuthor))?.toLowerCase(),
    actor: toName(actor),
  };
}

function findAddress(text: string | null | undefined): string | undefined {
  return ADDRESS.exec(text?.slice(0, 320) ?? '')?.[0];
}

/** Of a bare address, the part before the @ is kept. */
function toName(text: string | null | undefined): string | undefined {
  const name = (text ?? '')
    .slice(0, 1_000)
    .replace(new RegExp(`[<(]?${ADDRESS.source}[>)]?`, 'g'), '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return truncate(name || (findAddress(text)?.split('@')[0] ?? ''), MAX_NAME_CHARACTERS).toWellFormed() || undefined;
}
