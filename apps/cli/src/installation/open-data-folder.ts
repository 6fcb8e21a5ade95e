import { lockFolder } from '@crowsnest/embedded';
import type { Cleanup } from '@crowsnest/platform';
import type { DataFolder } from '@crowsnest/settings';

export async function openDataFolder(folder: DataFolder, cleanup: Cleanup): Promise<void> {
  folder.create();
  const lock = await lockFolder(folder.path);
  cleanup.add(() => lock.release());
  folder.ensureFormat();
}
