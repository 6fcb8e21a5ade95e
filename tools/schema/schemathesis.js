import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { installOnce, installPythonPackages, createRunner } from '../external-programs.js';

const REQUIREMENTS = join(import.meta.dirname, 'requirements.txt');

/** Returns the path of the executable. */
export function ensureSchemathesis() {
  const name = `schemathesis-${hash('sha256', readFileSync(REQUIREMENTS)).slice(0, 12)}`;
  const home = installOnce(name, (home) =>
    installPythonPackages(home, createRunner('Schemathesis'), ['-r', REQUIREMENTS]),
  );
  return join(home, 'bin/schemathesis');
}
