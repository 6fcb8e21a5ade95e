import type { Cleanup } from '@crowsnest/platform';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export function createTempFolder(cleanup: Cleanup): string {
  const folder = mkdtempSync(join(tmpdir(), 'crowsnest-test-'));
  cleanup.add(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
