export interface Link {
  readonly label: string;
  readonly url: string;
}

export interface Message {
  readonly tone: 'bad' | 'good' | 'plain';
  /** One line. */
  readonly headline: string;
  readonly lines: readonly string[];
  /** The headline of the failure's diagnosis, which is also the first of `lines`. */
  readonly reason?: string;
  readonly logLines?: readonly string[];
  /** The last link leads to Crowsnest's own page. */
  readonly links: readonly [...Link[], Link];
}
