// A Vercel AI SDK program with one shell tool. Its argument is the provider.
import { spawnSync } from "node:child_process";
import { anthropic } from "@ai-sdk/anthropic";
import { createGoogle } from "@ai-sdk/google";
import { openai } from "@ai-sdk/openai";
import { jsonSchema, stepCountIs, streamText, tool } from "ai";

// The Google provider alone reads no base URL from the environment.
const google = createGoogle({ baseURL: `${process.env.GOOGLE_GEMINI_BASE_URL}/v1beta` });
const models = { anthropic: anthropic("claude-sonnet-4-5"), openai: openai("gpt-4.1"), google: google("gemini-2.5-pro") };

const bash = tool({
  inputSchema: jsonSchema({ type: "object", properties: { command: { type: "string" } } }),
  execute: ({ command }) => spawnSync("sh", ["-c", `${command} 2>&1`], { encoding: "utf8" }).stdout,
});
const { text } = streamText({ model: models[process.argv[2]], prompt: "go", tools: { bash }, stopWhen: stepCountIs(9) });
console.log(await text);
