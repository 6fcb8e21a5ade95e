/** GitHub is down, limiting us or refusing our token. It says nothing about what was asked for. */
export class GithubUnavailableError extends Error {
  constructor(
    message: string,
    /** When a rate limit lifts. */
    readonly retryAfterMs?: number,
    readonly status?: number,
  ) {
    super(message);
  }
}

/** GitHub will not show this one thing. */
export class GithubRequestError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}
