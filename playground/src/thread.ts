// Calls into a worker that can be stopped, so that nothing the rules do can freeze the page.

type Methods = Record<string, (request: never) => unknown>;
type Reply = { value: unknown } | { error: string };

/** The page stopped the call. */
export class Stopped extends Error {}
/** The call outlasted the timeout, and its worker was ended. */
export class TooSlow extends Error {}

/** One call at a time. The worker starts when it is first needed, and again after a stop. */
export class Thread<Api extends Methods> {
  #worker: { handle: Worker; ready: Promise<unknown> } | undefined;
  #settle: ((reply: Reply | Error) => void) | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  /** How many stops there have been, which ends the calls that were waiting at one. */
  #stops = 0;

  constructor(
    private readonly script: string,
    private readonly timeoutSeconds: number,
  ) {}

  get isBusy(): boolean {
    return this.#settle !== undefined;
  }

  call<Name extends keyof Api>(name: Name, request: Parameters<Api[Name]>[0]): Promise<ReturnType<Api[Name]>> {
    const stops = this.#stops;
    const result = this.#queue.then(() => {
      if (stops !== this.#stops) throw new Stopped();
      return this.#send([name, request]);
    });
    this.#queue = result.catch(() => {});
    return result as Promise<ReturnType<Api[Name]>>;
  }

  stop(): void {
    this.#stops++;
    this.#end(new Stopped());
  }

  async #send(message: unknown): Promise<unknown> {
    const { handle, ready } = (this.#worker ??= this.#start());
    // A slow download is no fault of the rules, so the timeout starts after it.
    await ready;
    if (this.#worker?.handle !== handle) throw new Stopped();
    const timer = setTimeout(() => this.#end(new TooSlow()), this.timeoutSeconds * 1000);
    handle.postMessage(message);
    return this.#nextReply().finally(() => clearTimeout(timer));
  }

  #start(): { handle: Worker; ready: Promise<unknown> } {
    const handle = new Worker(new URL(this.script, import.meta.url), { type: "module" });
    handle.addEventListener("message", ({ data }: MessageEvent<Reply>) => {
      // After an exception the module may be half changed.
      if ("error" in data) this.#end(new Error(data.error));
      else this.#settle?.(data);
    });
    handle.addEventListener("error", () => this.#end(new Error(`${this.script} did not load`)));
    return { handle, ready: this.#nextReply() };
  }

  #nextReply(): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.#settle = (reply) => {
        this.#settle = undefined;
        if ("value" in reply) resolve(reply.value);
        else reject(reply);
      };
    });
  }

  #end(reason: Error): void {
    this.#worker?.handle.terminate();
    this.#worker = undefined;
    this.#settle?.(reason);
  }
}

/** The worker's side. Its first message says that it has loaded. */
export function serve(loading: Promise<unknown>, methods: Methods): void {
  const reply = async (work: () => unknown): Promise<void> => {
    try {
      postMessage({ value: await work() });
    } catch (error) {
      postMessage({ error: messageOf(error) });
    }
  };
  addEventListener("message", ({ data: [name, request] }: MessageEvent<[string, never]>) => {
    void reply(() => methods[name]?.(request));
  });
  void reply(() => loading.then(() => null));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
