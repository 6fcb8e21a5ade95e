// The `crowsnest` command carries its npm packages in its bundle, because finding and loading their thousands of files
// would take half of each start. They stay in "dependencies", where `npm audit` sees them.
import { readdirSync, readFileSync } from 'node:fs';

/** These load files that lie beside their code, or are patched through `require`. */
const UNBUNDLED = ['@electric-sql/pglite', 'classic-level', 'dynalite', 'kafkajs'];
/** It must run before any decorator, and esbuild does not keep the order of imports between chunks. */
const POLYFILL = 'reflect-metadata';

/** Nest imports these only for features that Crowsnest does not use. They are not installed. */
const NEST_OPTIONAL_PEERS = [
  ...['@fastify/multipart', '@fastify/view', '@mikro-orm/core', '@nats-io/transport-node', '@nestjs/axios'],
  ...['@nestjs/mongoose', '@nestjs/platform-express', '@nestjs/sequelize', '@nestjs/typeorm', '@nestjs/websockets'],
  ...['amqp-connection-manager', 'amqplib', 'class-transformer', 'class-validator', 'ioredis', 'mqtt'],
  ...['@grpc/grpc-js', '@grpc/proto-loader'],
];

export const bundledPackagesOptions = {
  external: [...UNBUNDLED, POLYFILL, ...NEST_OPTIONAL_PEERS],
  // Names stay as they are, so stack traces can be read.
  minifyWhitespace: true,
  lineLimit: 200,
  // CommonJS packages call `require` for Node's own modules.
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
};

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
