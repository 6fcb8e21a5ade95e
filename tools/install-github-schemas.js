// The tests check responses against GitHub's API descriptions. At 400 MB, these are kept out of the main install.
import { ensureGithubSchemas } from './workspace.js';

ensureGithubSchemas();
