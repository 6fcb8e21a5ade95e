// For programs that do not come from npm.
import { spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'crowsnest');

/**
 * Returns a function that runs a program quietly and returns its output. If the program is missing, the error says who
 * needs it.
 */
export function createRunner(who) {
  return (command, args, environment = {}, options = {}) => {
    const { status, error, stdout, stderr } = spawnSync(command, args, {
      env: { ...process.env, ...environment },
      ...options,
    });
    if (error) throw new Error(`${who} needs ${command}: ${error.message}`);
    if (status !== 0) throw new Error(`${command} failed:\n${stdout}${stderr}`);
    return String(stdout);
  };
}

/** Returns the folder `name` in the cache, which `install` fills once. An install that was cut short is done again. */
export function installOnce(name, install) {
  const home = join(CACHE, name);
  const stamp = join(home, 'installed');
  if (existsSync(stamp)) return home;
  console.error(`Installing ${name}, once.`);
  rmSync(home, { recursive: true, force: true });
  mkdirSync(home, { recursive: true });
  install(home);
  writeFileSync(stamp, '');
  return home;
}

export function installPythonPackages(home, run, pipArguments) {
  run('python3', ['-m', 'venv', home]);
  run(join(home, 'bin/pip'), ['install', '--quiet', '--disable-pip-version-check', ...pipArguments]);
}

/** Returns a Python environment in the cache that has the requirements. It is installed again when that file changes. */
export function installRequirementsOnce(program, requirementsFile) {
  const name = `${program.toLowerCase()}-${hash('sha256', readFileSync(requirementsFile)).slice(0, 12)}`;
  return installOnce(name, (home) => installPythonPackages(home, createRunner(program), ['-r', requirementsFile]));
}
