import { startServer } from '../servers.js';

/** Starts an engine as a local process. Returns an `EngineProcess` (see libs/testing), to stop and restart it. */
export async function startEngine(command, args, port, logFile, stops, options) {
  let stop;
  const start = async () => {
    stop = await startServer(command, args, port, logFile, stops, options);
  };
  await start();
  return { start, stop: (signal) => stop(signal) };
}
