import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'chrome.exe'];
/** Without these flags, Chromium contacts Google's servers. */
const NO_NETWORK_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
];

/** Playwright's launch options for the Chromium that is installed. */
export function chromiumOptions(): { executablePath: string; args: string[] } {
  const { CHROMIUM_PATH, PATH = '' } = process.env;
  const onPath = NAMES.flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name)));
  const executablePath = (CHROMIUM_PATH ? [CHROMIUM_PATH] : onPath).find((path) => existsSync(path));
  if (!executablePath) throw new Error('Chromium was not found. Put it on PATH, or name it in CHROMIUM_PATH.');
  return { executablePath, args: NO_NETWORK_FLAGS };
}
