import { join } from 'node:path';
import { installRequirementsOnce } from '../external-programs.js';

/** Returns the path of the executable. */
export function ensureSchemathesis() {
  const home = installRequirementsOnce('Schemathesis', join(import.meta.dirname, 'requirements.txt'));
  return join(home, 'bin/schemathesis');
}
