// @ts-check
// Run by .ci/mcp, in a temporary folder that holds the packages.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

/** @typedef {import("node:test").TestContext} TestContext */

const BINARY = process.env.OMNICOMPRESS_BINARY ?? assert.fail("OMNICOMPRESS_BINARY is not set");
const FILESYSTEM = [process.execPath, resolve("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js")];
const ERROR = "2025-03-01 10:30:00 ERROR cannot write /srv/data/orders.db: disk full\n";
const LOG = Array.from({ length: 3000 }, (_, n) => (n === 1500 ? ERROR : `2025-03-01 10:00:00 INFO served order ${n}\n`));
const RECORDS = JSON.stringify(Array.from({ length: 40 }, (_, id) => ({ id, product: `part-${id}` })), null, 4);

/** @returns {string} */
const newFolder = () => realpathSync(mkdtempSync(resolve("scratch-")));

/** @param {string} home @returns {Record<string, string>} */
const environment = (home) => ({ HOME: home, OMNICOMPRESS_HOME: home });

/**
 * @param {TestContext} context @param {string[]} words @param {string} home
 * @param {string} [root] A folder to offer when the server asks for roots.
 * @returns {Promise<Client>}
 */
async function connect(context, [command, ...args], home, root) {
  const client = new Client({ name: "test", version: "1" }, { capabilities: root ? { roots: {} } : {} });
  if (root) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
  await client.connect(new StdioClientTransport({ command, args, cwd: home, env: environment(home), stderr: "ignore" }));
  context.after(() => client.close());
  // From here on the client checks each result against its tool's output schema.
  await client.listTools();
  return client;
}

/** @param {Client} client @param {string} name @param {Record<string, unknown>} [args] @returns {Promise<any>} */
const call = (client, name, args = {}) => client.callTool({ name, arguments: args });

/** @param {Parameters<typeof call>} request @returns {Promise<any>} */
const answer = async (...request) => JSON.parse((await call(...request)).content[0].text);

/** @param {string} home @returns {any} */
const stats = (home) => JSON.parse(execFileSync(BINARY, ["stats", "--json"], { env: environment(home), encoding: "utf8" }));

/** @returns {string} */
function project() {
  const folder = newFolder();
  mkdirSync(join(folder, "parts"));
  for (let n = 0; n < 40; n++) writeFileSync(join(folder, "parts", `part-${n}.txt`), "");
  writeFileSync(join(folder, "records.json"), RECORDS);
  return folder;
}

test("compresses, retrieves and reports", async (context) => {
  const home = newFolder();
  const client = await connect(context, [BINARY, "mcp"], home);
  const { tools } = await client.listTools();
  assert.equal(tools.length, 5);
  assert.ok(tools.every((tool) => tool.annotations?.readOnlyHint));

  const [text, figures] = (await call(client, "compress", { text: LOG.join("") })).content;
  assert.ok(text.text.includes(ERROR) && text.text.length < 2000, text.text);
  const { hash } = JSON.parse(figures.text);
  const longHash = createHash("sha256").update(LOG.join("")).digest("hex").slice(0, 24);
  for (const [request, content] of /** @type {[object, string][]} */ ([
    [{ hash: longHash }, LOG.join("")],
    [{ mode: "head", n: 2 }, LOG.slice(0, 2).join("")],
    [{ mode: "tail", n: 2 }, LOG.slice(-2).join("")],
    [{ mode: "lines", start: 7, end: 9 }, LOG.slice(6, 9).join("")],
    [{ mode: "grep", pattern: "disk \\w+" }, `1501:${ERROR}`],
  ])) {
    assert.equal((await answer(client, "omniroute_ccr_retrieve", { hash, ...request })).content, content);
  }
  const { analytics, strategy } = await answer(client, "omniroute_compression_status");
  assert.deepEqual([strategy, analytics.calls, analytics.fetches], ["auto", 1, 5]);
  assert.ok(analytics.savedTokens < 0, "fetching it all back is a loss");
  assert.equal((await answer(client, "omniroute_compression_combo_stats", { since: "24h" })).byMode[0].name, "auto");
  assert.deepEqual((await answer(client, "omniroute_list_compression_combos")).combos, []);
  await assert.rejects(call(client, "omniroute_compression_configure", { enabled: false }), /--allow-write/);
});

test("changes settings with --allow-write", async (context) => {
  const home = newFolder();
  const client = await connect(context, [BINARY, "mcp", "--allow-write"], home);
  assert.equal((await client.listTools()).tools.length, 7);
  await call(client, "omniroute_set_compression_engine", { engine: "rtk", rtkIntensity: "minimal" });
  assert.match(readFileSync(join(home, "config.toml"), "utf8"), /defaultMode = "rtk"/);
  await call(client, "omniroute_compression_configure", { enabled: false });
  assert.equal((await call(client, "compress", { text: RECORDS })).content[0].text, RECORDS);
});

test("wraps a server, and changes only the text of its results", async (context) => {
  const [home, folder] = [newFolder(), project()];
  const plain = await connect(context, [...FILESYSTEM, folder], home);
  const wrapped = await connect(context, [BINARY, "mcp", "--", ...FILESYSTEM, folder], home);
  assert.deepEqual(wrapped.getServerVersion(), plain.getServerVersion());
  assert.deepEqual(await wrapped.listTools(), await plain.listTools());
  for (const path of [join(folder, "records.json"), join(folder, "absent")]) {
    assert.deepEqual(await call(wrapped, "read_text_file", { path }), await call(plain, "read_text_file", { path }));
  }
  const [before, after] = await Promise.all([plain, wrapped].map((it) => call(it, "directory_tree", { path: folder })));
  const [long, short] = [before.content[0].text, after.content[0].text];
  context.diagnostic(`directory_tree: ${long.length} > ${short.length} characters`);
  assert.ok(short.length < long.length * 0.7);
  assert.deepEqual(short.match(/part-\d+/g), long.match(/part-\d+/g));
  assert.deepEqual(after.structuredContent, before.structuredContent);
  assert.equal(stats(home).total.calls, 0, "no saving is claimed while the structured copy is there");
});

test("drops structured copies and shortens descriptions on request", async (context) => {
  const [home, folder] = [newFolder(), project()];
  const plain = await connect(context, [...FILESYSTEM, folder], home);
  const wrapped = await connect(context, [BINARY, "mcp", "--text-only", "--descriptions", "--", ...FILESYSTEM, folder], home);
  const [before, after] = await Promise.all([plain, wrapped].map(async (it) => (await it.listTools()).tools));
  const [long, short] = [before, after].map((tools) => tools.map((tool) => tool.description).join("").length);
  context.diagnostic(`descriptions: ${long} > ${short} characters`);
  assert.ok(short < long);
  assert.deepEqual(...[before, after].map((tools) => tools.map((tool) => [tool.name, tool.inputSchema])));
  const read = await call(wrapped, "read_text_file", { path: join(folder, "records.json") });
  assert.deepEqual(read, { content: [{ type: "text", text: RECORDS }] });
  const saved = stats(home).total.savedTokens;
  assert.equal((await call(wrapped, "directory_tree", { path: folder })).structuredContent, undefined);
  assert.ok(stats(home).total.savedTokens > saved);
});

test("relays the server's own requests", { timeout: 30_000 }, async (context) => {
  const folder = project();
  const wrapped = await connect(context, [BINARY, "mcp", "--", ...FILESYSTEM], newFolder(), folder);
  // The server learns of the folder only by asking the client, which it does in its own time.
  while (!(await call(wrapped, "list_allowed_directories")).content[0].text.includes(folder)) context.signal.throwIfAborted();
});
