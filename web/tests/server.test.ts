/** The guards of `partypes serve`, over plain HTTP. */

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { type IncomingMessage, type OutgoingHttpHeaders, request } from "node:http";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import pi from "../../examples/pi/pi.c";
import piProtocol from "../../examples/pi/pi.prot";
import ring from "../../examples/ring/ring.c";
import type { Answer } from "../src/answer";
import { partypes, scratchFolder, startPlayground, startServer } from "./harness";

const server = await startPlayground();
after(server.stop);
const folder = scratchFolder();

const question = (program: string, protocol = ""): string =>
  JSON.stringify({ program, protocol, size: 3, infer: false });

async function post(
  body: string,
  headers: OutgoingHttpHeaders = {},
  url = server.url,
): Promise<[status: number, body: string]> {
  const options = { method: "POST", headers: { "Content-Type": "application/json", ...headers } };
  const [response] = (await once(request(new URL("check", url), options).end(body), "response")) as [IncomingMessage];
  return [response.statusCode ?? 0, await text(response)];
}

async function check(program: string, protocol = "", url = server.url): Promise<Answer> {
  const [status, body] = await post(question(program, protocol), {}, url);
  assert.equal(status, 200, body);
  return JSON.parse(body) as Answer;
}

test("a proof comes with a run and each rank's projection at the size asked for", async () => {
  const { report, scenes } = await check(pi, piProtocol);
  assert.equal(report.verdict, "proved");
  assert.deepEqual(
    scenes.map(({ size, run, projections }) => [size, run?.ranks.length, projections.length]),
    [[3, 3, 3]],
  );
});

test("a fault comes with its witness and the cycle of waits", async () => {
  const { witness_size, scenes } = await check(ring);
  assert.equal(witness_size, 2);
  assert.deepEqual(
    scenes.map(({ run }) => new Set(run?.cycle)),
    [new Set([0, 1]), new Set([0, 1, 2])],
  );
});

test("a protocol is checked alone where there is no program", async () => {
  assert.match((await check("", piProtocol)).headline, /^proved: the protocol is well formed/);
});

test("it listens on loopback alone", () => {
  const port = Number(server.url.port).toString(16).toUpperCase().padStart(4, "0");
  const listening = ["/proc/net/tcp", "/proc/net/tcp6"]
    .filter((table) => existsSync(table))
    .flatMap((table) => readFileSync(table, "utf8").match(new RegExp(`\\w+:${port}(?= \\w+:0000 0A)`, "g")) ?? []);
  assert.deepEqual(listening, [`0100007F:${port}`]);
});

test("a foreign Host or Origin is refused", async () => {
  const statusWith = async (headers: OutgoingHttpHeaders): Promise<number> => (await post(question(pi), headers))[0];
  for (const Host of ["other.invalid", "localhost.other.invalid", `127.0.0.1.other.invalid:${server.url.port}`])
    assert.equal(await statusWith({ Host }), 403, Host);
  for (const Origin of ["http://other.invalid", "null", "http://127.0.0.1:1"])
    assert.equal(await statusWith({ Origin }), 403, Origin);
  assert.equal(await statusWith({ Origin: server.url.origin }), 200);
  assert.equal(await statusWith({ Host: "localhost:9000", Origin: "http://localhost:9000" }), 200);
});

test("the body of a refused request is not read as a request", async () => {
  const inner = `GET / HTTP/1.1\r\nHost: localhost\r\n\r\n`.repeat(500);
  const socket = connect(Number(server.url.port), server.url.hostname);
  let replies = "";
  socket.on("data", (data) => (replies += data.toString()));
  socket.write(`POST /check HTTP/1.1\r\nHost: localhost\r\nOrigin: null\r\nContent-Length: ${inner.length}\r\n\r\n`);
  await once(socket, "data");
  // The server may already have closed the connection.
  await new Promise((resolve) => socket.on("error", resolve).on("close", resolve).end(inner));
  assert.deepEqual(replies.match(/HTTP\/1\.1 \d+/g), ["HTTP/1.1 403"]);
});

test("what is not a question is refused", async () => {
  for (const body of ["", "{", "{}", "[".repeat(100_000), question(pi).replace('"size":3', '"size":1000000')])
    assert.equal((await post(body))[0], 400, body.slice(0, 20));
  for (const headers of [
    { "Content-Type": "text/plain" },
    { "Transfer-Encoding": "chunked" },
    { "Content-Encoding": "gzip" },
  ])
    assert.equal((await post(question(pi), headers))[0], 400);
});

test("too much text is refused, with the limit", async () => {
  const [status, body] = await post(question(" ".repeat(300_000)));
  assert.equal(status, 413);
  assert.match(body, /256 KiB/);
});

test("no file outside the system's headers is read", async () => {
  const [header, protocol] = [join(folder, "private.h"), join(folder, "private.prot")];
  writeFileSync(header, "#error private_text\n");
  writeFileSync(protocol, "private_text\n");
  const lines = [
    `#include "${header}"`,
    `#include </usr/include/../..${header}>`,
    `#include <../../../../../../../..${header}>`,
    `// partypes: protocol "${protocol}"`,
  ];
  for (const line of lines) {
    const answer = await check(`${line}\n${pi}`);
    assert.equal(answer.report.verdict, null, line);
    assert.doesNotMatch(JSON.stringify(answer), /private_text/, line);
  }
  assert.equal((await check(`#if __has_include("${header}")\n#error\n#endif\n${pi}`)).report.verdict, "proved");
});

test("the code is never run", async () => {
  const trace = join(folder, "trace");
  await check(pi.replace("MPI_Finalize();", `fclose(fopen("${trace}", "w")); MPI_Finalize();`));
  assert.equal(existsSync(trace), false);
});

test("a check that runs out of time is unknown", async (context) => {
  const hurried = await startServer(partypes, "serve", "--port", "0", "--time-limit", "0");
  context.after(hurried.stop);
  assert.equal((await check(pi, "", hurried.url)).report.verdict, "unknown");
});

const uncapped = { skip: "ASAN_OPTIONS" in process.env && "a sanitizer's build sets no cap" };
test("a check's process has its memory capped, and is ended if it hangs", uncapped, async () => {
  // It hangs because its question never comes.
  const child = spawn(partypes, ["serve-check", "--time-limit", "0", "--memory-limit", "600"]);
  const capped = new RegExp(`Max data size +${600 << 20} +${600 << 20} `);
  while (!capped.test(readFileSync(`/proc/${child.pid ?? 0}/limits`, "utf8"))) await setTimeout(20);
  assert.deepEqual(await once(child, "exit"), [null, "SIGALRM"]);
});

test("a check that dies leaves the server up, and the reply says why", async (context) => {
  // In place of the checker, a shell that sends itself the signal that it is posted.
  const checker = ["/bin/sh", "-c", "kill -$(cat) $$"];
  const page = join(dirname(partypes), "../share/partypes/playground.html");
  const frail = await startServer(join(dirname(partypes), "../libexec/partypes/partypes-serve"), "0", page, ...checker);
  context.after(frail.stop);
  assert.match((await post("KILL", {}, frail.url)).join(" "), /^500 The check crashed or ran out of memory/);
  assert.match((await post("ALRM", {}, frail.url)).join(" "), /^500 The check was stopped at its time limit/);
  assert.equal((await fetch(frail.url)).status, 200);
});

test("a port that is taken is named", () => {
  const { status, stderr } = spawnSync(partypes, ["serve", "--port", server.url.port], {
    encoding: "utf8",
    timeout: 60_000,
  });
  assert.equal(status, 2);
  assert.match(stderr, new RegExp(`cannot listen on port ${server.url.port}: Address already in use`));
});

test("a build without the page says what is missing", () => {
  const lone = join(folder, "bin", "partypes");
  mkdirSync(join(folder, "bin"));
  copyFileSync(partypes, lone);
  const { status, stderr } = spawnSync(lone, ["serve"], { encoding: "utf8", timeout: 60_000 });
  assert.equal(status, 2);
  assert.match(stderr, /built without the playground's page[^]*npm/);
});
