import type { LinePattern } from '../line-pattern';

export const DOCKER: readonly LinePattern[] = [
  // A command of the Dockerfile failed. Its own output says why.
  {
    kind: 'summary',
    pattern:
      /^(?:#\d+ )?(?:ERROR: )?(?:failed to build: )?(?:failed to solve: |buildx failed with: .*)?(?:process ".*|executor failed running .*)/,
  },
  {
    kind: 'summary',
    pattern:
      /^(?:The command '.*' returned a non-zero code|error building image: error building stage: failed to execute)/,
  },
  {
    kind: 'error',
    pattern: /^(?:ERROR: (?:failed to build: )?failed to solve: |(?:COPY|ADD) failed: |dockerfile parse error)/,
  },
  { kind: 'exception', pattern: /^(?:docker: )?Error response from daemon: / },
  {
    kind: 'noise',
    pattern:
      /^(?:[\da-f]{12}: (?:Pull|Wait|Verif|Download|Already|Extract|Push|Prepar|Layer)|#\d+ (?:DONE|CACHED|sha256:|extracting|transferring))/,
  },
];
