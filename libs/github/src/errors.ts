/** GitHub is down, is rate limiting, or rejects the token. This says nothing about the requested resource. */
export class GithubUnavailableError extends Error {
  constructor(
    message: string,
    /** The time until the rate limit ends. */
    readonly retryAfterMs?: number,
    readonly status?: number,
  ) {
    super(message);
  }
}

/** GitHub rejected this particular request, for example with 403 or 404. */
export class GithubRequestError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** GitHub does not accept the credential, so every call that uses it fails. */
export class GithubCredentialError extends GithubUnavailableError {
  constructor(message: string) {
    super(message, undefined, 401);
  }
}

/** A GraphQL query needs more of GitHub's resources than one query may use. A smaller one may work. */
export class GithubQueryTooLargeError extends GithubUnavailableError {
  constructor() {
    super("The query exceeds GitHub's resource limits");
  }
}

export function suspendedError(owner: string): GithubCredentialError {
  return new GithubCredentialError(`The GitHub App's installation on ${owner} is suspended`);
}

export function notInstalledError(ownerOrRepo: string): GithubCredentialError {
  return new GithubCredentialError(`The GitHub App is no longer installed on ${ownerOrRepo}`);
}

/** GitHub answers 403 for many reasons, and only its message tells them apart. */
export function isSuspension(status: number | undefined, message: string): boolean {
  return status === 403 && /installation.*suspended/i.test(message);
}

export async function undefinedIfRejected<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof GithubRequestError) return undefined;
    throw error;
  }
}
