// npm runs this before `npm pack`, and when it installs Crowsnest from a git URL.
import { ensureBuilt } from './workspace.js';

ensureBuilt(['cli', 'web']);
