import { SIGNING_PRODUCERS, type SigningProducer } from '@crowsnest/contracts';
import type { Keyring, SecretLocation } from '@crowsnest/encryption';
import { errorMessage, SetupError } from '@crowsnest/utils';
import * as z from 'zod';
import { randomSecret, type DataFolder } from './data-folder';

export type SecretName = 'admin-token' | `${SigningProducer}-webhook-secret`;

export const SECRET_NAMES: readonly SecretName[] = [
  'admin-token',
  ...SIGNING_PRODUCERS.map((producer) => `${producer}-webhook-secret` as const),
];

const runningServerSchema = z.object({ url: z.string(), token: z.string(), tlsFingerprint: z.string().optional() });
/** How client commands on this machine reach the `up` that is running. The token is valid until that process ends. */
export type RunningServer = z.infer<typeof runningServerSchema>;

const RUNNING_SERVER_FILE = 'running.json';
const KEY_ID_FILE = 'encryption-key-id';

/** The files of the data folder that hold a secret. They are encrypted if the keyring has a key. */
export class FolderSecrets {
  constructor(
    private readonly folder: DataFolder,
    private readonly keyring: Keyring,
  ) {}

  read(name: SecretName): string | undefined {
    const stored = this.folder.read(name);
    return stored && this.keyring.decrypt(stored, this.locate(name));
  }

  write(name: SecretName, secret: string): string {
    this.folder.write(name, this.keyring.encrypt(secret, this.locate(name)));
    return secret;
  }

  readOrCreate(name: SecretName): string {
    return this.read(name) ?? this.write(name, randomSecret());
  }

  /** It needs no key. */
  readRunningUrl(): string | undefined {
    return this.readRunningServer()?.url;
  }

  readRunningTlsFingerprint(): string | undefined {
    return this.readRunningServer()?.tlsFingerprint;
  }

  readRunningToken(): string | undefined {
    const stored = this.readRunningServer()?.token;
    return stored && this.keyring.decrypt(stored, this.locate(RUNNING_SERVER_FILE));
  }

  writeRunningServer({ token, ...address }: RunningServer): void {
    const stored = { ...address, token: this.keyring.encrypt(token, this.locate(RUNNING_SERVER_FILE)) };
    this.folder.write(RUNNING_SERVER_FILE, JSON.stringify(stored));
  }

  removeRunningServer(): void {
    this.folder.remove(RUNNING_SERVER_FILE);
  }

  /** The key that the whole folder, including the embedded engine's files, was last converted to. */
  readKeyId(): string | undefined {
    return this.folder.read(KEY_ID_FILE);
  }

  writeKeyId(keyId: string): void {
    this.folder.write(KEY_ID_FILE, keyId);
  }

  /** Throws if the key is missing or wrong. It writes nothing, and the folder need not exist. */
  assertReadable(): void {
    this.keyring.assertHasKey(this.readKeyId(), `the data folder ${this.folder.path}`);
    for (const name of SECRET_NAMES) this.read(name);
  }

  /** Encrypts each secret with the newest key, and returns how many changed. The caller must hold the folder's lock. */
  reencrypt(): number {
    let changedCount = 0;
    for (const name of SECRET_NAMES) {
      const before = this.folder.read(name);
      const after = before && this.keyring.reencrypt(before, this.locate(name));
      if (!after || after === before) continue;
      this.folder.write(name, after);
      changedCount++;
    }
    return changedCount;
  }

  findUnreadable(): SecretName[] {
    return SECRET_NAMES.filter((name) => !this.keyring.canDecrypt(this.folder.read(name) ?? '', this.locate(name)));
  }

  /** Deletes whatever needs a key that the keyring lacks. The caller must hold the folder's lock. */
  discardUnreadable(): void {
    for (const name of this.findUnreadable()) this.folder.remove(name);
    this.removeRunningServer();
    if (!this.keyring.hasKey(this.readKeyId() ?? '')) this.folder.remove(KEY_ID_FILE);
  }

  private readRunningServer(): RunningServer | undefined {
    const text = this.folder.read(RUNNING_SERVER_FILE);
    try {
      return text ? runningServerSchema.parse(JSON.parse(text)) : undefined;
    } catch (error) {
      throw new SetupError(`${this.folder.getPath(RUNNING_SERVER_FILE)} is damaged: ${errorMessage(error)}`);
    }
  }

  private locate(name: string): SecretLocation {
    return { id: `file/${name}`, description: `the data folder ${this.folder.path}` };
  }
}
