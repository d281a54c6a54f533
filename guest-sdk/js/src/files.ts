// Files in granted folders, over `wasi:filesystem`. The host decides what a path may reach.

import type * as api from "mcp-wasm:tool";
import { type Descriptor, getDirectories } from "wasi:filesystem/preopens@0.2.12";

import { toBytes, utf8 } from "./encoding.ts";
import { hostError } from "./errors.ts";

const FOLLOW = { symlinkFollow: true };
const READ_SIZE = 1n << 20n;
const KINDS: Record<string, api.FileKind | undefined> = {
  "regular-file": "file",
  directory: "folder",
  "symbolic-link": "symlink",
};
const REASONS: Record<string, string | undefined> = {
  "no-entry": "no such file or folder",
  exist: "it already exists",
  access: "permission denied",
  "not-permitted": "not permitted",
  "is-directory": "it is a folder",
  // What reading from an open folder gives.
  "bad-descriptor": "it is a folder",
  "not-directory": "not a folder",
  "not-empty": "the folder is not empty",
};

class FileError extends Error {
  override name = "FileError";
  constructor(
    readonly code: string,
    path: string,
    reason: string,
  ) {
    super(`${path}: ${reason}`);
  }
}

let home: string | undefined;
/** Each open folder with its path, which ends in `/`. The longest comes first, so that a nested grant wins. */
let roots: { folder: Descriptor; prefix: string }[] | undefined;

export function setHome(folder: string | undefined): void {
  home = folder;
}

/** Runs an operation with the open folder that holds `path`, and the rest of the path. */
function at<T>(path: string, operation: (folder: Descriptor, rest: string) => T): T {
  if (typeof path !== "string") throw new TypeError(`a path is a string, not ${typeof path}`);
  const absolute = (home && /^~(\/|$)/.test(path) ? home + path.slice(1) : path).replace(/\/(\.?\/)+/g, "/");
  roots ??= getDirectories()
    .map(([folder, name]) => ({ folder, prefix: name.replace(/\/?$/, "/") }))
    .sort((a, b) => b.prefix.length - a.prefix.length);
  const root = roots.find(({ prefix }) => `${absolute}/`.startsWith(prefix));
  if (!root || !absolute.startsWith("/")) {
    throw new FileError("not-permitted", path, "give an absolute path inside a granted folder");
  }
  try {
    return operation(root.folder, absolute.slice(root.prefix.length) || ".");
  } catch (thrown) {
    const { code, detail } = hostError(thrown);
    throw new FileError(code, path, REASONS[code] ?? detail);
  }
}

function readBytes(path: string): Uint8Array {
  return at(path, (folder, rest) => {
    using file = folder.openAt(FOLLOW, rest, {}, { read: true });
    const chunks: [Uint8Array, number][] = [];
    let length = 0;
    for (;;) {
      const [chunk, ended] = file.read(READ_SIZE, BigInt(length));
      chunks.push([chunk, length]);
      length += chunk.length;
      if (ended) break;
    }
    const bytes = new Uint8Array(length);
    for (const [chunk, offset] of chunks) bytes.set(chunk, offset);
    return bytes;
  });
}

function write(path: string, data: string | api.Bytes, truncate: boolean): void {
  // Converted first, so that a wrong argument does not empty the file.
  const bytes = typeof data === "string" ? utf8.encoder.encode(data) : toBytes(data);
  at(path, (folder, rest) => {
    using file = folder.openAt(FOLLOW, rest, { create: true, truncate }, { write: true });
    using stream = file.appendViaStream();
    for (let written = 0; written < bytes.length;) {
      const chunk = bytes.subarray(written, written + Number(stream.checkWrite()));
      stream.write(chunk);
      stream.blockingFlush();
      written += chunk.length;
    }
  });
}

export const files: typeof api.files = {
  readBytes,
  readText(path) {
    const bytes = readBytes(path);
    try {
      return utf8.decoder.decode(bytes);
    } catch {
      throw new FileError("illegal-byte-sequence", path, "not UTF-8 text; decode `readBytes` with a `TextDecoder`");
    }
  },
  write: (path, data) => write(path, data, true),
  append: (path, data) => write(path, data, false),
  list: (path) =>
    at(path, (folder, rest) => {
      using listed = folder.openAt(FOLLOW, rest, { directory: true }, { read: true });
      using entries = listed.readDirectory();
      const found: { name: string; kind: api.FileKind }[] = [];
      for (let entry; (entry = entries.readDirectoryEntry());) {
        found.push({ name: entry.name, kind: KINDS[entry.type] ?? "other" });
      }
      return found.sort((a, b) => (a.name < b.name ? -1 : 1));
    }),
  stat(path) {
    const { type, size, dataModificationTimestamp: time } = at(path, (folder, rest) => folder.statAt(FOLLOW, rest));
    const modified = time && new Date(Number(time.seconds) * 1e3 + time.nanoseconds / 1e6);
    return { kind: KINDS[type] ?? "other", size: Number(size), modified };
  },
  exists(path) {
    try {
      files.stat(path);
      return true;
    } catch (error) {
      if (error instanceof FileError && ["no-entry", "not-directory"].includes(error.code)) return false;
      throw error;
    }
  },
  makeFolder: (path) =>
    at(path, (folder, rest) => {
      const parts = rest.split("/");
      for (let depth = 1; depth <= parts.length; depth++) {
        const parent = parts.slice(0, depth).join("/");
        try {
          folder.createDirectoryAt(parent);
        } catch (thrown) {
          if (hostError(thrown).code !== "exist" || folder.statAt(FOLLOW, parent).type !== "directory") throw thrown;
        }
      }
    }),
  remove: (path) =>
    at(path, (folder, rest) => {
      if (folder.statAt({}, rest).type === "directory") folder.removeDirectoryAt(rest);
      else folder.unlinkFileAt(rest);
    }),
  rename(from, to) {
    const target = at(to, (folder, rest) => ({ folder, rest }));
    at(from, (folder, rest) => folder.renameAt(rest, target.folder, target.rest));
  },
};
