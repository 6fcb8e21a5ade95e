import { errorMessage, UnavailableError } from '@crowsnest/utils';
import type { AccessToken } from './token-cache';

/** Signs a token for Amazon MSK, with the credentials that the AWS SDK finds. */
export async function createMskToken(region: string): Promise<AccessToken> {
  // The signer brings all of the SDK's credential providers, which no other setting needs.
  const { generateAuthToken } = await import('aws-msk-iam-sasl-signer-js');
  try {
    const { token, expiryTime } = await generateAuthToken({ region });
    return { value: token, expiresAt: expiryTime };
  } catch (error) {
    // Missing credentials look the same as a brief outage of the service that provides them.
    throw new UnavailableError(`there are no usable AWS credentials for Amazon MSK: ${errorMessage(error)}`);
  }
}
