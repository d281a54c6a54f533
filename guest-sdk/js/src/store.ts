// The component's store, over `wasi:keyvalue`.

import type * as api from "mcp-wasm:tool";
import { increment } from "wasi:keyvalue/atomics@0.2.0-draft";
import { type Bucket, open } from "wasi:keyvalue/store@0.2.0-draft";

import { fromJson, toBytes, toJson, utf8 } from "./encoding.ts";
import { hostError } from "./errors.ts";

class StoreError extends Error {
  override name = "StoreError";
}

let opened: Bucket | undefined;

function withBucket<T>(key: string, operation: (bucket: Bucket) => T): T {
  if (typeof key !== "string") throw new TypeError(`a key of the store is a string, not ${typeof key}`);
  try {
    return operation((opened ??= open("")));
  } catch (thrown) {
    throw new StoreError(hostError(thrown).detail);
  }
}

export const store: typeof api.store = {
  get<T>(key: string) {
    const bytes = store.getBytes(key);
    try {
      return bytes && (fromJson(utf8.decoder.decode(bytes)) as T);
    } catch {
      throw new StoreError(`the value of ${toJson(key)} is not JSON; read it with \`getBytes\``);
    }
  },
  set: (key, value) => store.setBytes(key, utf8.encoder.encode(toJson(value))),
  getBytes(key) {
    const bytes = withBucket(key, (bucket) => bucket.get(key));
    return bytes && toBytes(bytes);
  },
  setBytes: (key, value) => withBucket(key, (bucket) => bucket.set(key, toBytes(value))),
  has: (key) => withBucket(key, (bucket) => bucket.exists(key)),
  delete: (key) => withBucket(key, (bucket) => bucket.delete(key)),
  keys(prefix = "") {
    const keys: string[] = [];
    let cursor: bigint | undefined;
    do {
      const page: ReturnType<Bucket["listKeys"]> = withBucket(prefix, (bucket) => bucket.listKeys(cursor));
      for (const key of page.keys) if (key.startsWith(prefix)) keys.push(key);
      cursor = page.cursor;
    } while (cursor !== undefined);
    return keys;
  },
  increment(key, by = 1) {
    if (!Number.isSafeInteger(by) || by < 0) throw new RangeError("a counter goes up by a whole number");
    return Number(withBucket(key, (bucket) => increment(bucket, key, BigInt(by))));
  },
};
