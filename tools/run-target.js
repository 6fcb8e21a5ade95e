// Usage: node tools/run-target.js TARGET [Nx's flags]
// Runs an Nx target in every project, after installing the dependencies if they are missing.
import { runTarget } from './workspace.js';

const [target, ...flags] = process.argv.slice(2);
runTarget(target, flags);
