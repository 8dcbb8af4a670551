// The smallest useful plugin. To make it real, fetch from a weather service in the handler.
const SAMPLE = [
  { city: "Beijing", celsius: 22, sky: "clear" },
  { city: "Shanghai", celsius: 26, sky: "cloudy" },
  { city: "London", celsius: 14, sky: "rain" },
];

export function register(registry) {
  registry.register({
    name: "get_weather",
    description: "Get a city's weather from sample data. It is not a real forecast: say so when you use it.",
    // Reins checks the arguments against this schema, so the handler need not.
    parameters: {
      type: "object",
      properties: { city: { type: "string", enum: SAMPLE.map(({ city }) => city) } },
      required: ["city"],
    },
    // Without this, Reins asks before each call.
    readOnly: true,
    handler: ({ city }) => ({ ...SAMPLE.find((entry) => entry.city === city), source: "sample data" }),
  });
}
