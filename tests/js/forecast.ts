import { ToolError, env, needs, prompt, resource, s, store, tool } from "mcp-wasm:tool";

const api = env.FORECAST_API ?? "https://api.example.com";
needs({ kind: "net", value: new URL(api).host, reason: "Looks up forecasts" });

tool(
  "forecast",
  {
    description: "Give tomorrow's temperature in a city.",
    input: { city: s.string().optional() },
    output: s.object({ celsius: s.number() }),
  },
  async ({ city }, context) => {
    city ??= (await context.ask("Which city?", { city: s.string() }))?.city;
    if (!city) throw new ToolError("Name a city.");

    const response = await fetch(`${api}/forecast?${new URLSearchParams({ city })}`);
    if (!response.ok) throw new ToolError(`The service answered ${response.status}.`);
    const { celsius } = await response.json();
    store.set(city, { celsius });
    return { celsius };
  },
);

resource("forecast://{city}", { description: "The last forecast for a city." }, ({ city }) => store.get(city));

prompt(
  "pack",
  {
    description: "Plan what to pack.",
    input: { city: s.string() },
    complete: { city: (typed) => store.keys(typed) },
  },
  ({ city }) => `Check the forecast for ${city}, and tell me what to pack.`,
);
