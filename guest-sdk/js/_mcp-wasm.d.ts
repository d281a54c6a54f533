// The API of JavaScript and TypeScript tools. Keep a copy beside your scripts, and editors will check them.

declare module "mcp-wasm:tool" {
  type Awaitable<T> = T | PromiseLike<T>;

  /** The type of a value. It gives both the JSON Schema that clients see and the type that editors check. */
  export interface Schema<T = unknown> {
    /** Only for inference; it has no value. */
    readonly inferred: T;
    describe(text: string): Schema<T>;
    optional(): Schema<T | undefined>;
    nullable(): Schema<T | null>;
    default(value: T): Schema<Exclude<T, undefined>>;
    /** The least value of a number, or the least length of a string or array. */
    min(limit: number): Schema<T>;
    max(limit: number): Schema<T>;
    regex(pattern: RegExp): Schema<T>;
  }

  export type Fields = Record<string, Schema>;
  export type Infer<S extends Schema> = S["inferred"];
  type Flat<T> = { [K in keyof T]: T[K] } & {};
  export type Values<F extends Fields> = Flat<
    { [K in keyof F as undefined extends Infer<F[K]> ? never : K]: Infer<F[K]> } & {
      [K in keyof F as undefined extends Infer<F[K]> ? K : never]?: Infer<F[K]>;
    }
  >;

  export const s: {
    string(): Schema<string>;
    number(): Schema<number>;
    /** Refuses a value beyond ±2^53, which a `number` would round. */
    integer(): Schema<number>;
    /** An integer of any size. */
    bigint(): Schema<bigint>;
    boolean(): Schema<boolean>;
    enum<const T extends string>(values: readonly T[]): Schema<T>;
    array<T>(items: Schema<T>): Schema<T[]>;
    object<F extends Fields>(fields: F): Schema<Values<F>>;
    /** An object with any keys. */
    record<T>(values: Schema<T>): Schema<Record<string, T>>;
    /** Any value, or any that satisfies a JSON Schema. */
    json<T = unknown>(schema?: object): Schema<T>;
  };

  export type LogLevel = "debug" | "info" | "notice" | "warning" | "error" | "critical" | "alert" | "emergency";

  /** The call in progress. */
  export interface Context {
    /** The host's IANA time zone. `Date` itself works in UTC. */
    readonly timezone: string;
    /** The granted folders. */
    readonly folders: readonly string[];
    /** The token's subject, under OAuth. */
    readonly caller: string | undefined;
    /** What the client can be asked for. */
    readonly canAsk: readonly ("elicitation" | "sampling" | "roots")[];
    progress(done: number, total?: number, message?: string): void;
    /** Sends a log message to the client. `console` writes to the server's log instead. */
    log(level: LogLevel, data: unknown): void;
    /** Asks the user to fill in a form, or just to confirm. Gives `undefined` if they decline. */
    ask<F extends Fields = Record<never, never>>(message: string, form?: F): Promise<Values<F> | undefined>;
    /** Sends a request to the client as MCP defines it, and gives the client's result. */
    request(
      method: "elicitation/create" | "sampling/createMessage" | "roots/list",
      params?: object,
    ): Promise<Record<string, unknown>>;
  }

  /** A block of a result or of a prompt. */
  export interface Content {
    readonly isContent: true;
  }
  export type Bytes = ArrayBuffer | ArrayBufferView;
  export function image(data: Bytes, mimeType: string): Content;
  export function audio(data: Bytes, mimeType: string): Content;
  /** Any other MCP content block, such as `{ type: "resource_link", uri, name }`. */
  export function block(content: { type: string; [key: string]: unknown }): Content;

  export interface Result<T> {
    readonly structured: T;
    readonly content: readonly (string | Content)[];
  }
  /** A structured value together with blocks of its own, such as a chart. */
  export function result<T>(structured: T, ...content: (string | Content)[]): Result<T>;

  /** A failure that you expect. The client gets the message alone, without a type or a line. */
  export class ToolError extends Error {}

  interface Described {
    title?: string;
    description?: string;
    icons?: { src: string; mimeType?: string; sizes?: string[] }[];
    _meta?: Record<string, unknown>;
  }

  export interface ToolOptions<I extends Fields = Fields, O = unknown> extends Described {
    input?: I;
    output?: Schema<O>;
    readOnly?: boolean;
    destructive?: boolean;
    idempotent?: boolean;
    openWorld?: boolean;
    /** Lets the call run as a task, under the task limits. With `"required"` it runs in no other way. */
    longRunning?: boolean | "required";
  }

  export function tool<I extends Fields = Record<never, never>, O = unknown>(
    name: string,
    options: ToolOptions<I, O>,
    handler: (input: Values<I>, context: Context) => Awaitable<NoInfer<O> | Result<NoInfer<O>>>,
  ): void;

  /** Fixed suggestions, filtered by what was typed, or a function of that and of the other arguments. */
  export type Completer =
    readonly string[] | ((typed: string, others: Record<string, string>) => Awaitable<readonly string[]>);

  type Variable<V> = V extends `${"+" | "#" | "/" | "." | "?" | "&"}${infer Rest}`
    ? Variable<Rest>
    : V extends `${infer First},${infer Rest}`
      ? Variable<First> | Variable<Rest>
      : V extends `${infer Name}*`
        ? Name
        : V;
  type Variables<U> = U extends `${string}{${infer V}}${infer Rest}` ? Variable<V> | Variables<Rest> : never;

  export interface ResourceOptions<V extends string = string> extends Described {
    name?: string;
    mimeType?: string;
    complete?: { [K in V]?: Completer };
  }

  /** `uri` may be a template. Return text, bytes, a value to send as JSON, or `undefined` for "not found". */
  export function resource<U extends string>(
    uri: U,
    options: ResourceOptions<Variables<U>>,
    handler: (variables: Record<Variables<U>, string>, context: Context) => unknown,
  ): void;

  /** Tells subscribers that a resource changed. */
  export function resourceUpdated(uri: string): void;

  export type PromptFields = Record<string, Schema<string | undefined>>;
  export interface PromptOptions<I extends PromptFields = PromptFields> extends Described {
    input?: I;
    complete?: { [K in keyof I]?: Completer };
  }
  /** Text or a block alone is a message from the user. */
  export type Message = string | Content | { role: "user" | "assistant"; content: string | Content };

  export function prompt<I extends PromptFields = Record<never, never>>(
    name: string,
    options: PromptOptions<I>,
    handler: (input: Values<I>, context: Context) => Awaitable<Message | Message[]>,
  ): void;

  export interface Need {
    kind: "read" | "write" | "net" | "env" | "secret";
    /** The folder, host or variable. Without it, the user chooses the folder or host. */
    value?: string;
    reason: string;
  }
  /** Tells the user what to grant, and why. It grants nothing. */
  export function needs(...needs: Need[]): void;

  /** The granted variables and secrets. */
  export const env: Readonly<Record<string, string | undefined>>;

  /** Values that outlast reloads and restarts, private to this file. */
  export const store: {
    get<T = unknown>(key: string): T | undefined;
    /** Stores the value as JSON. */
    set(key: string, value: unknown): void;
    getBytes(key: string): Uint8Array | undefined;
    setBytes(key: string, value: Bytes): void;
    has(key: string): boolean;
    delete(key: string): void;
    keys(prefix?: string): string[];
    /** Adds to a counter atomically, and gives its new value. */
    increment(key: string, by?: number): number;
  };

  export type FileKind = "file" | "folder" | "symlink" | "other";

  /** Files in granted folders. Paths are absolute, or start with `~/`. An error's `code` is WASI's: `"no-entry"`. */
  export const files: {
    readText(path: string): string;
    readBytes(path: string): Uint8Array;
    write(path: string, data: string | Bytes): void;
    append(path: string, data: string | Bytes): void;
    /** Sorted by name. */
    list(path: string): { name: string; kind: FileKind }[];
    stat(path: string): { kind: FileKind; size: number; modified: Date | undefined };
    exists(path: string): boolean;
    /** Makes missing parents too. */
    makeFolder(path: string): void;
    /** Removes a file or an empty folder. */
    remove(path: string): void;
    rename(from: string, to: string): void;
  };
}
