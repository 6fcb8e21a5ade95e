import { readFileSync } from 'node:fs';
import type { ServiceName } from '@crowsnest/contracts';
import type { Environment } from '@crowsnest/settings';
import { parse } from 'yaml';
import { imageEnvironment } from './dockerfile';

interface ComposeService {
  readonly command: readonly string[];
  readonly environment: Readonly<Record<string, string>>;
  readonly healthcheck?: { readonly test: readonly string[] };
}

export interface Container {
  /** The arguments of `crowsnest`. */
  readonly command: readonly string[];
  readonly environment: Environment;
  readonly healthCheck: readonly string[];
}

/** Addresses, ports, folders and secrets. A service gets the test's value for one only if the compose file sets it. */
const OVERRIDDEN_SETTINGS =
  /^(HOST|PORT|CROWSNEST_DATA_DIR|KAFKA_BROKERS|DYNAMODB_(ENDPOINT|REGION)|DATABASE_URL|PGPASSWORD|CROWSNEST_(\w+(?<!SMTP)_URL|INTERNAL_SECRET|ADMIN_TOKEN))$/;

/** A service as `docker-compose.yml` and the image would run it. The rest of `given` stands for the user's `.env`. */
export function getComposeContainer(name: ServiceName | 'cli', given: Environment): Container {
  const file = parse(readFileSync('docker-compose.yml', 'utf8'), { merge: true }) as {
    services: Record<typeof name, ComposeService>;
  };
  const { command, environment, healthcheck } = file.services[name];
  const fromEnvFile = Object.entries(given).filter(([setting]) => !OVERRIDDEN_SETTINGS.test(setting));
  const fromCompose = Object.entries(environment).map(([setting, value]) => {
    if (OVERRIDDEN_SETTINGS.test(setting)) return [setting, given[setting]] as const;
    if (value.includes('$')) throw new Error(`The tests cannot fill in ${setting} of docker-compose.yml`);
    return [setting, value] as const;
  });
  return {
    command,
    environment: {
      ...imageEnvironment(),
      PATH: process.env.PATH,
      ...Object.fromEntries([...fromEnvFile, ...fromCompose]),
    },
    healthCheck: healthcheck?.test.slice(1) ?? [],
  };
}
