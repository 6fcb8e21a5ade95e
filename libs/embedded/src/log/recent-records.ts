import type { BusRecord } from '@crowsnest/bus';

const OVERHEAD_BYTES = 200;
const SLAB_BYTES = 256 * 1024;

/** The end of a topic, in memory, so that its consumers need not each read and decode what was just written. */
export class RecentRecords {
  private readonly records: BusRecord[] = [];
  private bytes = 0;
  private slab = Buffer.alloc(0);

  constructor(private readonly maxBytes: number) {}

  /** The offsets must be contiguous with those already cached. */
  add(records: readonly BusRecord[]): void {
    for (const record of records) {
      this.records.push({ ...record, value: record.value && this.copyToSlab(record.value) });
      this.bytes += estimateBytes(record);
    }
    if (this.bytes <= this.maxBytes) return;
    // Evict down to 75% of the limit, so that the array is not shifted for each record.
    const firstKept = this.records.findIndex((record) => {
      if (this.bytes <= 0.75 * this.maxBytes) return true;
      this.bytes -= estimateBytes(record);
      return false;
    });
    this.records.splice(0, firstKept < 0 ? Infinity : firstKept);
  }

  /** Returns undefined if the first requested record has been evicted. */
  slice(from: number, end: number): BusRecord[] | undefined {
    const first = Number(this.records[0]?.offset ?? Infinity);
    return from >= first ? this.records.slice(from - first, end - first) : undefined;
  }

  /** A publisher's buffer is a slice of Node's pool, and would keep the whole of that pool alive. */
  private copyToSlab(value: Buffer): Buffer {
    if (value.length > this.slab.length) this.slab = Buffer.allocUnsafeSlow(Math.max(SLAB_BYTES, value.length));
    const copy = this.slab.subarray(0, value.copy(this.slab));
    this.slab = this.slab.subarray(value.length);
    return copy;
  }
}

function estimateBytes({ value }: BusRecord): number {
  return OVERHEAD_BYTES + (value?.length ?? 0);
}
