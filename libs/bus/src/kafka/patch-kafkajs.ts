import { createRequire } from 'node:module';
import { decompress as decompressZstd } from 'fzstd';
import kafkajs from 'kafkajs';

interface RequestQueue {
  pending: unknown[];
  throttledUntil: number;
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

const require = createRequire(import.meta.url);

/** kafkajs has had no release since 2.2.4, so its known bugs are patched here, once per process. */
export function patchKafkajs(): void {
  registerCodecs();
  stopBusyLoop();
}

/** Only gzip is built in, and one batch in another codec would stop a consumer permanently. */
function registerCodecs(): void {
  const { CompressionCodecs: codecs, CompressionTypes: types } = kafkajs;
  const Lz4 = require('@2l/kafkajs-lz4') as new () => { codec: () => unknown };
  codecs[types.Snappy] = require('kafkajs-snappy') as () => unknown;
  codecs[types.LZ4] = new Lz4().codec;
  codecs[types.ZSTD] = () => ({ decompress: (bytes: Buffer): Buffer => Buffer.from(decompressZstd(bytes)) });
}

/** An idle connection re-arms a negative timeout, and so wakes every millisecond (kafkajs issue 1704). */
function stopBusyLoop(): void {
  const { prototype } = require('kafkajs/src/network/requestQueue') as { prototype: RequestQueue };
  const schedule = prototype.scheduleCheckPendingRequests;
  prototype.scheduleCheckPendingRequests = function (): void {
    if (this.pending.length > 0 || this.throttledUntil > Date.now()) schedule.call(this);
  };
}
