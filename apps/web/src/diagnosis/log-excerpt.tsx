import type { JobDiagnosis } from '@crowsnest/contracts';
import { useState, type ReactNode } from 'react';

const FOLDED_LINES = 12;
const LINES_BEFORE_KEY = 2;

/** A long excerpt is folded to the lines around its key line. */
export function LogExcerpt({ excerpt, keyLine }: Pick<JobDiagnosis, 'excerpt' | 'keyLine'>): ReactNode {
  const [isUnfolded, setUnfolded] = useState(false);
  const isLong = excerpt.length > FOLDED_LINES + 2;
  const keyIndex = excerpt.findIndex(({ line }) => line === keyLine);
  const start = Math.min(
    keyIndex < 0 ? Infinity : Math.max(0, keyIndex - LINES_BEFORE_KEY),
    excerpt.length - FOLDED_LINES,
  );
  const shown = isLong && !isUnfolded ? excerpt.slice(start, start + FOLDED_LINES) : excerpt;
  return (
    <div className="log">
      <ol aria-label="Lines of the log">
        {shown.map(({ line, text }) => (
          <li key={line} data-line={line} className={line === keyLine ? 'key' : undefined}>
            {line === keyLine ? <mark>{text}</mark> : <span>{text}</span>}
          </li>
        ))}
      </ol>
      {isLong && (
        <button
          type="button"
          className="button small quiet"
          aria-expanded={isUnfolded}
          onClick={() => setUnfolded(!isUnfolded)}
        >
          {isUnfolded ? 'Show fewer lines' : `Show all ${excerpt.length} lines`}
        </button>
      )}
    </div>
  );
}
