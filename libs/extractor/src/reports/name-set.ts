import { crc32 } from 'node:zlib';

const HASH_BYTES = 4;

/** Packs tests' names as sorted 32-bit hashes, so that 50,000 of them take 200 KB. */
export function packNames(names: readonly string[]): Uint8Array {
  const hashes = Uint32Array.from(new Set(names.map((name) => crc32(name)))).sort();
  const packed = Buffer.alloc(HASH_BYTES * hashes.length);
  hashes.forEach((hash, index) => packed.writeUInt32BE(hash, HASH_BYTES * index));
  return packed;
}

export function hasName(packed: Uint8Array, name: string): boolean {
  const view = new DataView(packed.buffer, packed.byteOffset, packed.length);
  const wanted = crc32(name);
  let low = 0;
  let high = Math.floor(packed.length / HASH_BYTES);
  while (low < high) {
    const middle = (low + high) >>> 1;
    const hash = view.getUint32(HASH_BYTES * middle);
    if (hash === wanted) return true;
    if (hash < wanted) low = middle + 1;
    else high = middle;
  }
  return false;
}
