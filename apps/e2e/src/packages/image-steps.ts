import { cpSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import dockerignore from '@balena/dockerignore';
import type { Environment } from '@crowsnest/settings';
import { dockerfileStages } from '@crowsnest/testing';
import type { InstallSandbox } from './install-sandbox';

/** These instructions describe the container, and change no file. */
const DESCRIPTIONS = ['ENV', 'USER', 'EXPOSE', 'ENTRYPOINT', 'CMD'];

/** Follows the Dockerfile with a folder for each stage's file system. Returns each by its name; the last is `image`. */
export async function followDockerfile(
  sandbox: InstallSandbox,
  clone: string,
  settings: Environment,
): Promise<Record<string, string>> {
  const context = createBuildContext(clone, sandbox.folder('context'));
  const roots: Record<string, string> = {};
  for (const [from, ...steps] of dockerfileStages()) {
    const stage = / AS (\w+)$/.exec(from?.rest ?? '')?.[1] ?? 'image';
    let folder = (roots[stage] = sandbox.folder(stage));
    for (const { name, rest } of steps) {
      if (name === 'WORKDIR') folder = sandbox.folder(join(stage, rest));
      else if (name === 'RUN') await sandbox.shell(rest, folder, settings);
      else if (name === 'COPY') copy(rest.split(/\s+/), { ...roots, context }, folder);
      else if (!DESCRIPTIONS.includes(name)) throw new Error(`Cannot follow ${name} without Docker`);
    }
  }
  return roots;
}

function createBuildContext(clone: string, context: string): string {
  const rules = dockerignore({ ignorecase: false }).add(readFileSync('.dockerignore', 'utf8'));
  // A file can be included even if its folder is ignored.
  const filter = (path: string): boolean => statSync(path).isDirectory() || !rules.ignores(relative(clone, path));
  cpSync(clone, context, { recursive: true, filter });
  return context;
}

function copy(words: string[], roots: Record<string, string>, folder: string): void {
  const stage = words[0]?.startsWith('--from=') ? words.shift()?.slice('--from='.length) : 'context';
  const root = roots[stage ?? ''];
  if (!root) throw new Error(`The Dockerfile has no stage ${stage}`);
  const target = join(folder, words.pop() ?? '');
  mkdirSync(target, { recursive: true });
  for (const source of words.map((word) => join(root, word))) {
    const destination = statSync(source).isDirectory() ? target : join(target, basename(source));
    cpSync(source, destination, { recursive: true, verbatimSymlinks: true });
  }
}
