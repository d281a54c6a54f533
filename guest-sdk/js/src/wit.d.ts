// The imports of world.wit, as far as src/ uses them. A function whose WIT result is an error throws it as `payload`.

declare module "mcp-wasm:tool/notify@1.0.0" {
  export function progress(done: number, total: number | undefined, message: string | undefined): void;
  export function log(level: string, data: string): void;
  export function resourceUpdated(uri: string): void;
}

declare module "wasi:keyvalue/store@0.2.0-draft" {
  export interface Bucket {
    get(key: string): Uint8Array | undefined;
    set(key: string, value: Uint8Array): void;
    delete(key: string): void;
    exists(key: string): boolean;
    listKeys(cursor: bigint | undefined): { keys: string[]; cursor: bigint | undefined };
  }
  export function open(identifier: string): Bucket;
}

declare module "wasi:keyvalue/atomics@0.2.0-draft" {
  import type { Bucket } from "wasi:keyvalue/store@0.2.0-draft";
  export function increment(bucket: Bucket, key: string, delta: bigint): bigint;
}

declare module "wasi:cli/environment@0.2.12" {
  export function getEnvironment(): [string, string][];
}

declare module "wasi:io/poll@0.2.12" {
  export interface Pollable extends Disposable {
    ready(): boolean;
  }
  export function poll(pollables: Pollable[]): Uint32Array;
}

declare module "wasi:clocks/monotonic-clock@0.2.12" {
  import type { Pollable } from "wasi:io/poll@0.2.12";
  export function now(): bigint;
  export function subscribeDuration(nanoseconds: bigint): Pollable;
}

declare module "wasi:io/streams@0.2.12" {
  import type { Pollable } from "wasi:io/poll@0.2.12";
  export interface InputStream extends Disposable {
    read(length: bigint): Uint8Array;
    subscribe(): Pollable;
  }
  export interface OutputStream extends Disposable {
    checkWrite(): bigint;
    write(bytes: Uint8Array): void;
    blockingFlush(): void;
    subscribe(): Pollable;
  }
}

declare module "wasi:filesystem/preopens@0.2.12" {
  import type { OutputStream } from "wasi:io/streams@0.2.12";
  interface Stat {
    type: string;
    size: bigint;
    dataModificationTimestamp: { seconds: bigint; nanoseconds: number } | undefined;
  }
  interface Entries extends Disposable {
    readDirectoryEntry(): { type: string; name: string } | undefined;
  }
  type Flags = Record<string, boolean>;
  export interface Descriptor extends Disposable {
    openAt(pathFlags: Flags, path: string, openFlags: Flags, flags: Flags): Descriptor;
    statAt(pathFlags: Flags, path: string): Stat;
    createDirectoryAt(path: string): void;
    removeDirectoryAt(path: string): void;
    unlinkFileAt(path: string): void;
    renameAt(path: string, folder: Descriptor, newPath: string): void;
    read(length: bigint, offset: bigint): [Uint8Array, boolean];
    appendViaStream(): OutputStream;
    readDirectory(): Entries;
  }
  export function getDirectories(): [Descriptor, string][];
}

declare module "wasi:http/types@0.2.12" {
  import type { Pollable } from "wasi:io/poll@0.2.12";
  import type { InputStream, OutputStream } from "wasi:io/streams@0.2.12";
  export interface Fields extends Disposable {
    entries(): [string, Uint8Array][];
  }
  export const Fields: { fromList(entries: [string, Uint8Array][]): Fields };
  export interface OutgoingBody extends Disposable {
    write(): OutputStream;
  }
  export const OutgoingBody: { finish(body: OutgoingBody, trailers: undefined): void };
  export class OutgoingRequest {
    constructor(headers: Fields);
    setMethod(method: { tag: "other"; val: string }): void;
    setScheme(scheme: { tag: "HTTP" | "HTTPS" }): void;
    setAuthority(authority: string): void;
    setPathWithQuery(path: string): void;
    body(): OutgoingBody;
  }
  export interface IncomingResponse extends Disposable {
    status(): number;
    headers(): Fields;
    consume(): Disposable & { stream(): InputStream };
  }
  export interface FutureIncomingResponse extends Disposable {
    subscribe(): Pollable;
    get(): { val: { tag: "ok"; val: IncomingResponse } | { tag: "err"; val: unknown } };
  }
}

declare module "wasi:http/outgoing-handler@0.2.12" {
  import type { FutureIncomingResponse, OutgoingRequest } from "wasi:http/types@0.2.12";
  export function handle(request: OutgoingRequest, options: undefined): FutureIncomingResponse;
}
