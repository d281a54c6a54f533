// Runs a handler with its context, across the rounds in which it asks the client for input.
//
// A handler that asks stays suspended in this instance, and goes on when the answer comes. If the answer reaches
// another instance, the handler starts again there and gets its earlier answers from the request state.

import type * as api from "mcp-wasm:tool";
import { log, progress } from "mcp-wasm:tool/notify@1.0.0";

import { toJson } from "./encoding.ts";
import { object } from "./schema.ts";
import { settle } from "./web/timers.ts";

type Answer = Record<string, unknown>;

/** The keys of `ctx` that a handler's run depends on. */
export interface Facts {
  timezone?: string;
  folders?: string[];
  caller?: string;
  canAsk?: api.Context["canAsk"];
  inputResponses?: Record<string, Answer | undefined>;
  requestState?: string;
}

interface Question {
  /** JSON text. An answer is reused only for the very same request. */
  request: string;
  answer?: Answer;
}

export type Outcome = { returned: unknown } | { extra: string };

/** People leave questions unanswered, so the oldest runs are dropped. They can still start again. */
const MOST_SUSPENDED = 64;
const LOG_LEVELS = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

const suspended = new Map<string, Run>();

export function invoke(facts: Facts, body: (context: api.Context) => unknown): Promise<Outcome> {
  const { id = "", questions = [] }: { id?: string; questions?: Question[] } = JSON.parse(facts.requestState ?? "{}");
  const run = suspended.get(id) ?? new Run(facts, questions, body);
  suspended.delete(id);
  return run.round(facts.inputResponses);
}

class Run {
  /** For each unanswered question, by index, what resumes the code that asked. */
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  private asked = 0;
  private result: Promise<Outcome> | undefined;
  /** Ends the round in progress. Unset between rounds. */
  private suspend: (() => void) | undefined;

  constructor(
    private readonly facts: Facts,
    private readonly questions: Question[],
    private readonly body: (context: api.Context) => unknown,
  ) {}

  async round(responses: Facts["inputResponses"]): Promise<Outcome> {
    this.questions.forEach((question, index) => {
      question.answer ??= responses?.[`q${index}`];
      if (!question.answer) return;
      this.waiting.get(index)?.(question.answer);
      this.waiting.delete(index);
    });
    try {
      const outcome = await settle(
        new Promise<Outcome | void>((resolve, reject) => {
          this.suspend = resolve;
          (this.result ??= this.start()).then(resolve, reject);
          if (this.waiting.size > 0) resolve();
        }),
      );
      return outcome ?? this.askClient();
    } finally {
      this.suspend = undefined;
    }
  }

  private async start(): Promise<Outcome> {
    return { returned: await this.body(this.context()) };
  }

  private askClient(): Outcome {
    const id = crypto.randomUUID();
    suspended.set(id, this);
    if (suspended.size > MOST_SUSPENDED) suspended.delete(suspended.keys().next().value!);
    const requests = [...this.waiting.keys()].map((index) => `"q${index}":${this.questions[index].request}`);
    const state = toJson({ id, questions: this.questions });
    return { extra: `{"inputRequests":{${requests.join(",")}},"requestState":${toJson(state)}}` };
  }

  private request(method: string, params: object = {}): Promise<Answer> {
    const index = this.asked++;
    const request = toJson({ method, params });
    if (this.questions[index]?.request !== request) this.questions[index] = { request };
    const { answer } = this.questions[index];
    if (answer) return Promise.resolve(answer);
    this.suspend?.();
    return new Promise((resume) => this.waiting.set(index, resume));
  }

  private context(): api.Context {
    const { timezone = "UTC", folders = [], caller, canAsk = [] } = this.facts;
    return {
      timezone,
      folders,
      caller,
      canAsk,
      // Between rounds, a leftover timer would be speaking in someone else's call.
      progress: (done, total, message) => {
        if (this.suspend) progress(Number(done), total === undefined ? total : Number(total), message?.toString());
      },
      log: (level, data) => {
        if (!LOG_LEVELS.includes(level)) throw new TypeError(`\`log\` takes a level first: ${LOG_LEVELS.join(", ")}`);
        if (this.suspend) log(level, toJson(data));
      },
      request: (method, params) => this.request(method, params),
      ask: async <F extends api.Fields>(message: string, fields = {} as F) => {
        const form = object(fields);
        const { action, content } = await this.request("elicitation/create", { message, requestedSchema: form.json });
        return action === "accept" ? (form.decode(content ?? {}, "") as api.Values<F>) : undefined;
      },
    };
  }
}
