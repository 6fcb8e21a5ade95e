// `npm run build`.
import { buildAll, ensureInstalled } from './workspace.js';

ensureInstalled();
buildAll();
