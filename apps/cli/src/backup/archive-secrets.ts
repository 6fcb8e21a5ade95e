import type { SigningProducer } from '@crowsnest/contracts';
import { SecretCodec } from '@crowsnest/dynamo';
import type { Keyring, SecretLocation } from '@crowsnest/encryption';
import { STORED_SECRETS, type SecretFields } from '@crowsnest/entities';
import { verifyArchive, type ArchivePart, type ArchiveSummary } from './archive';
import type { Item } from './tables';

type ItemsPart = ArchivePart & { kind: 'items' };
type SecretPart = ArchivePart & { kind: 'secret' };

/** Puts the secrets that go into or come out of an archive under the newest key. */
export class ArchiveSecrets {
  /** The names of what was left out because it cannot be decrypted. */
  readonly discarded = new Set<string>();

  /** Unless `discardsUnreadable` is set, a secret that cannot be decrypted is an error. */
  constructor(
    private readonly keyring: Keyring,
    private readonly discardsUnreadable = false,
  ) {}

  /** Verifies the archive, and then that the keyring can read it. */
  async verify(path: string): Promise<ArchiveSummary> {
    const secretParts: (ItemsPart | SecretPart)[] = [];
    const summary = await verifyArchive(path, (part) => {
      if (part.kind === 'secret') secretParts.push(part);
      if (part.kind !== 'items') return;
      const items = part.items.filter((item) => findSecretFields(part.table, item as Item));
      if (items.length > 0) secretParts.push({ ...part, items });
    });
    if (!this.discardsUnreadable) this.keyring.assertHasKey(summary.header.encryptionKeyId, path);
    for (const part of secretParts) {
      if (part.kind === 'items') this.convertItems(part);
      else this.readWebhookSecret(part);
    }
    return summary;
  }

  convertItems(part: ItemsPart): ItemsPart {
    return { ...part, items: part.items.map((item) => this.convertItem(part.table, item as Item)).filter(Boolean) };
  }

  toWebhookSecretPart(producer: SigningProducer, secret: string): SecretPart {
    return { kind: 'secret', producer, secret: this.keyring.encrypt(secret, locateWebhookSecret(producer)) };
  }

  /** Returns undefined if the secret is discarded. */
  readWebhookSecret({ producer, secret }: SecretPart): string | undefined {
    const location = locateWebhookSecret(producer);
    if (!this.discardsUnreadable || this.keyring.canDecrypt(secret, location))
      return this.keyring.decrypt(secret, location);
    this.discarded.add(`${producer}-webhook-secret`);
    return undefined;
  }

  private convertItem(table: string, item: Item): Item | undefined {
    const spec = findSecretFields(table, item);
    if (!spec || !item.json?.S) return item;
    const codec = new SecretCodec(this.keyring, spec);
    const key = { PK: spec.partition, SK: item.SK?.S ?? '' };
    const document = JSON.parse(item.json.S) as unknown;
    const { kept, dropped } = this.discardsUnreadable
      ? codec.dropUnreadable(key, document)
      : { kept: document, dropped: [] };
    for (const name of dropped) this.discarded.add(name);
    return kept === undefined ? undefined : { ...item, json: { S: JSON.stringify(codec.reencrypt(key, kept)) } };
  }
}

function findSecretFields(table: string, { PK }: Item): SecretFields | undefined {
  return STORED_SECRETS.find((spec) => spec.table === table && spec.partition === PK?.S);
}

function locateWebhookSecret(producer: SigningProducer): SecretLocation {
  return { id: `archive/${producer}-webhook-secret`, description: 'the archive' };
}
