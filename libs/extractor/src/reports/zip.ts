import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { DIAGNOSIS_LIMITS, MEGABYTE } from '@crowsnest/contracts';
import { errorMessage } from '@crowsnest/utils';
import yauzl from 'yauzl';
import { ReportError } from './test-report';

/** An artifact also holds screenshots, traces and coverage. Only files with these endings are unpacked. */
const REPORT_NAME = /\.(?:xml|trx|tap|json)$/i;

export interface ZipFile {
  readonly name: string;
  readonly bytes: Buffer;
}

/** The sizes in the archive's index are checked first, and yauzl stops at any file that exceeds its stated size. */
export async function* unzipReports(archive: Buffer): AsyncGenerator<ZipFile> {
  try {
    const zip = await promisify<Buffer, yauzl.ZipFile>(yauzl.fromBuffer)(archive);
    const { filesPerArchive, unpackedBytes } = DIAGNOSIS_LIMITS;
    if (zip.entryCount > filesPerArchive)
      throw new ReportError(`The archive has more than ${filesPerArchive} files.`, true);

    const entries = (await listEntries(zip)).filter(({ fileName }) => REPORT_NAME.test(fileName));
    if (entries.reduce((total, { uncompressedSize }) => total + uncompressedSize, 0) > unpackedBytes) {
      throw new ReportError(`The archive unpacks to more than ${unpackedBytes / MEGABYTE} MB.`, true);
    }
    const open = promisify<yauzl.Entry, NodeJS.ReadableStream>(zip.openReadStream.bind(zip));
    for (const entry of entries) yield { name: entry.fileName, bytes: await buffer(await open(entry)) };
  } catch (error) {
    throw error instanceof ReportError ? error : new ReportError(`The archive is damaged: ${errorMessage(error)}`);
  }
}

function listEntries(zip: yauzl.ZipFile): Promise<yauzl.Entry[]> {
  const entries: yauzl.Entry[] = [];
  return new Promise((resolve, reject) => {
    zip.on('entry', (entry: yauzl.Entry) => entries.push(entry));
    zip.on('end', () => resolve(entries));
    zip.on('error', reject);
  });
}
