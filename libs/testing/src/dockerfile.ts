import { readFileSync } from 'node:fs';

export interface Instruction {
  readonly name: string;
  readonly rest: string;
}

/** Each stage's instructions, from its `FROM` on. */
export function dockerfileStages(): Instruction[][] {
  const text = readFileSync('docker/Dockerfile', 'utf8')
    .replace(/^\s*#.*\n/gm, '')
    .replaceAll('\\\n', '');
  const stages: Instruction[][] = [];
  for (const [, name = '', rest = ''] of text.matchAll(/^\s*(\S+) *(.*)$/gm)) {
    if (name === 'FROM') stages.push([]);
    stages.at(-1)?.push({ name, rest });
  }
  return stages;
}

/** Returns the arguments of each instruction with this name in the final stage. */
export function getImageInstructions(instruction: string): string[] {
  return (dockerfileStages().at(-1) ?? []).filter(({ name }) => name === instruction).map(({ rest }) => rest);
}

export function imageEnvironment(): Record<string, string> {
  const pairs = getImageInstructions('ENV').flatMap((line) => line.split(/\s+/));
  return Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/, 2) as [string, string]));
}
