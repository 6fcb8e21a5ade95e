import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, openSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isListening } from './ports.js';

/**
 * Starts a server and waits until it listens. Returns a function that stops it, which is also added to `stops`
 * immediately.
 */
export async function startServer(command, args, port, logFile, stops, options = {}) {
  const log = openSync(logFile, 'w');
  const server = spawn(command, args, { stdio: ['ignore', log, log], ...options });
  const exited = once(server, 'exit');
  const kill = (signal = options.killSignal ?? 'SIGKILL') => {
    server.kill(signal);
    return exited;
  };
  stops.push(kill);
  for (let waits = 0; waits < 1_200 && server.exitCode === null; waits++) {
    if (await isListening(port)) return kill;
    await delay(100);
  }
  throw new Error(`${command} did not start:\n${readFileSync(logFile, 'utf8')}`);
}

/** For a program that refuses to run as root: a new folder, and the options that spawn it as the folder's owner. */
export function createUnprivilegedFolder(prefix) {
  const getId = (flag) => Number(spawnSync('id', [flag, 'nobody']).stdout);
  const user = process.getuid?.() === 0 ? { uid: getId('-u'), gid: getId('-g') } : {};
  const folder = mkdtempSync(join(tmpdir(), prefix));
  if (user.uid) chownSync(folder, user.uid, user.gid);
  return { folder, user };
}
