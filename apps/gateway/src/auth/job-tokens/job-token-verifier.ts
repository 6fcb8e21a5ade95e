import { ApiError, LIMITS, truncate } from '@crowsnest/contracts';
import type { Clock } from '@crowsnest/platform';
import { errorMessage } from '@crowsnest/utils';
import { decodeJwt, errors, jwtVerify, type JWTPayload } from 'jose';
import { LRUCache } from 'lru-cache';
import { IssuerKeys } from './issuer-keys';

/** The only algorithm that GitHub and GitLab sign with. */
const ALGORITHM = 'RS256';
const CLOCK_TOLERANCE_SECONDS = 5;

/** Checks the signature and the standard claims of a job's token. */
export class JobTokenVerifier {
  private readonly keys = new LRUCache<string, IssuerKeys>({
    max: LIMITS.trustedIssuers,
    memoMethod: (issuer) => new IssuerKeys(issuer, this.clock),
  });

  constructor(private readonly clock: Clock) {}

  /** Nothing has been checked yet, so the result only tells whose keys to use. */
  readIssuer(token: string): string {
    try {
      const { iss } = decodeJwt(token);
      return typeof iss === 'string' ? iss.replace(/\/$/, '') : '';
    } catch (error) {
      throw new ApiError('unauthenticated', `The token is not valid: ${errorMessage(error)}.`);
    }
  }

  /** `issuer` must be one that an admin has named, because its keys are fetched. */
  async verify(token: string, issuer: string, audience: string): Promise<JWTPayload> {
    try {
      const { payload } = await jwtVerify(token, this.keys.memo(issuer).getKey, {
        algorithms: [ALGORITHM],
        issuer: [issuer, `${issuer}/`],
        audience: [audience, `${audience}/`],
        requiredClaims: ['exp'],
        clockTolerance: CLOCK_TOLERANCE_SECONDS,
        currentDate: this.clock.now(),
      });
      return payload;
    } catch (error) {
      throw error instanceof ApiError ? error : new ApiError('unauthenticated', describeRefusal(error, audience));
    }
  }
}

function describeRefusal(error: unknown, audience: string): string {
  if (error instanceof errors.JWTExpired)
    return `The token expired at ${new Date(1000 * Number(error.payload.exp)).toJSON()}.`;
  if (error instanceof errors.JWTClaimValidationFailed && error.claim === 'aud') {
    const given = truncate(JSON.stringify(error.payload.aud) ?? 'missing', LIMITS.nameCharacters);
    return `The token's audience is ${given}, and must be ${audience} (CROWSNEST_PUBLIC_URL).`;
  }
  if (error instanceof errors.JOSEAlgNotAllowed) return `The token's algorithm must be ${ALGORITHM}.`;
  if (error instanceof errors.JWSSignatureVerificationFailed) return "The token's signature is wrong.";
  if (error instanceof errors.JWKSNoMatchingKey)
    return "The token's signature was made with a key that its issuer does not publish.";
  return `The token is not valid: ${errorMessage(error)}.`;
}
