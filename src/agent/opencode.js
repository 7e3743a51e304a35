// Managed by `omnicompress init`. Passes each tool's result through omnicompress after the tool has run.
import { execFile } from "node:child_process";

const program = "PROGRAM";

/** @type {(event: object, cwd: string) => Promise<string>} */
const ask = (event, cwd) =>
  new Promise((resolve) => {
    const limits = { cwd, timeout: 30_000, maxBuffer: 1 << 28 };
    const child = execFile(program, ["hook", "opencode"], limits, (error, reply) => resolve(error ? "" : reply));
    child.stdin.on("error", () => {}).end(JSON.stringify(event));
  });

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Omnicompress = async ({ directory }) => ({
  "tool.execute.after": async ({ tool, args }, result) => {
    try {
      if (!["bash", "grep", "glob", "list"].includes(tool) && !result.content) return;
      const reply = await ask({ tool, args, result }, directory);
      if (reply) Object.assign(result, JSON.parse(reply));
    } catch {
      // The result stays as it was.
    }
  },
});
