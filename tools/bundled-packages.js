// The `crowsnest` command carries its npm packages in its bundle, because finding and loading their thousands of files
// would take half of each start. They stay in "dependencies", where `npm audit` sees them.
import { readdirSync, readFileSync } from 'node:fs';

/** These load files that lie beside their code, or are patched through `require`. */
const UNBUNDLED = ['@electric-sql/pglite', 'classic-level', 'dynalite', 'kafkajs'];
/** It must run before any decorator, and esbuild does not keep the order of imports between chunks. */
const POLYFILL = 'reflect-metadata';

/** CommonJS packages that Crowsnest loads with `import()`. In a bundle, that would give only their default export. */
const LOADED_ON_DEMAND = ['aws-msk-iam-sasl-signer-js', 'yazl'];

/** Nest imports these only for features that Crowsnest does not use. They are not installed. */
const NEST_OPTIONAL_PEERS = [
  ...['@fastify/multipart', '@fastify/view', '@mikro-orm/core', '@nats-io/transport-node', '@nestjs/axios'],
  ...['@nestjs/mongoose', '@nestjs/platform-express', '@nestjs/sequelize', '@nestjs/typeorm', '@nestjs/websockets'],
  ...['amqp-connection-manager', 'amqplib', 'class-transformer', 'class-validator', 'ioredis', 'mqtt'],
  ...['@grpc/grpc-js', '@grpc/proto-loader'],
];

export const bundledPackagesOptions = {
  external: [...UNBUNDLED, POLYFILL, ...LOADED_ON_DEMAND, ...NEST_OPTIONAL_PEERS],
  // Names stay as they are, so stack traces can be read.
  minifyWhitespace: true,
  lineLimit: 200,
  // CommonJS packages call `require` for Node's own modules.
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
};

/** Takes the inputs of esbuild's metafile. */
export function assertNoBundledCommonJsImports(inputs) {
  for (const [file, { imports }] of Object.entries(inputs).filter(([file]) => !file.includes('node_modules'))) {
    const found = imports.find(({ kind, path }) => kind === 'dynamic-import' && inputs[path]?.format === 'cjs');
    if (found) throw new Error(`${file} loads ${found.original} on demand. Add that package to LOADED_ON_DEMAND.`);
  }
}

/** Returns the licence of each package that one of these files belongs to. */
export function formatLicenses(files) {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const sections = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const texts = readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice)/i.test(file))
      .map((file) => readFileSync(`${folder}/${file}`, 'utf8').trim());
    return [`## ${name} ${version} (${license})`, ...texts].join('\n\n');
  });
  return `# Licences of the bundled packages\n\n${sections.join('\n\n')}\n`;
}
