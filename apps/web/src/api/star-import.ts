import { NDJSON_ALL_STAGES, type ImportLine, type ImportResult } from '@crowsnest/contracts';
import { ApiError, toApiError, withQuery } from './client';

export interface ImportProgress {
  readonly stage: 'Uploading' | 'Checking' | 'Storing';
  readonly done: number;
  readonly total: number;
}

/** Uses `XMLHttpRequest`, because `fetch` does not report the progress of an upload. */
export async function importStars(
  file: File,
  query: Readonly<Record<'repo' | 'dateFormat', string | undefined>>,
  onProgress: (progress: ImportProgress) => void,
): Promise<ImportResult> {
  const request = new XMLHttpRequest();
  request.open('POST', withQuery('/api/v1/star-metrics/import', query));
  request.setRequestHeader('accept', NDJSON_ALL_STAGES);
  request.upload.onprogress = ({ loaded, total }) => onProgress({ stage: 'Uploading', done: loaded, total });
  request.onprogress = () => {
    const line = readLastLine(request);
    if (line && 'checkedBytes' in line)
      onProgress({ stage: 'Checking', done: line.checkedBytes, total: line.totalBytes });
    else if (line && 'done' in line) onProgress({ stage: 'Storing', ...line });
  };
  onProgress({ stage: 'Uploading', done: 0, total: file.size });
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(file);
  });

  if (request.status >= 300) {
    throw toApiError(request.status, await new Response(request.responseText).json().catch(() => undefined));
  }
  const line = readLastLine(request);
  if (line && 'result' in line) return line.result;
  if (line && 'error' in line) throw toApiError(line.status ?? 500, { ...line, detail: line.error });
  throw new ApiError('The connection to Crowsnest was lost. It is safe to import the file again.', 0);
}

/** Returns the last complete line of a successful response. */
function readLastLine({ status, responseText }: XMLHttpRequest): ImportLine | undefined {
  const text = status === 200 ? responseText.split('\n').at(-2) : undefined;
  return text ? (JSON.parse(text) as ImportLine) : undefined;
}
