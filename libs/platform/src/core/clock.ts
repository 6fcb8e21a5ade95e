/** The source of the current time. Tests replace it to move time forward. */
export class Clock {
  constructor(readonly now: () => Date = () => new Date()) {}
}
