import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);

export type PostgresServer = Awaited<ReturnType<typeof startPostgres>>;

/** A throw-away server on loopback, from the installed binaries. `fsync` is off unless asked for. */
export async function startPostgres({ fsync = false } = {}) {
  const bin = await run("pg_config", ["--bindir"]).then(
    ({ stdout }) => stdout.trim(),
    (cause) => {
      throw new Error("This needs PostgreSQL's binaries: apt-get install postgresql", { cause });
    },
  );
  const dir = mkdtempSync(join(tmpdir(), "continuo-postgres-"));
  const password = crypto.randomUUID();
  writeFileSync(join(dir, "password"), password);
  // The server refuses to run as root.
  const asOwner = process.getuid?.() === 0 ? ["runuser", "-u", "postgres", "--"] : [];
  if (asOwner.length > 0) await run("chown", ["-R", "postgres", dir]);
  const tool = (name: string, ...args: string[]) => {
    const [program = "", ...rest] = [...asOwner, join(bin, name), "-D", "data", ...args];
    return run(program, rest, { cwd: dir });
  };

  const port = await freePort();
  const flags = `-h 127.0.0.1 -p ${port} -k ${dir} -c fsync=${fsync}`;
  const start = () => tool("pg_ctl", "-l", "log", "-w", "-o", flags, "start");
  /** Stops with no checkpoint, so that the next start recovers from the write-ahead log. */
  const crash = () => tool("pg_ctl", "-m", "immediate", "-w", "stop");
  await tool(
    "initdb",
    "-U",
    "test",
    "-A",
    "scram-sha-256",
    "--pwfile=password",
    "-E",
    "UTF8",
    "--locale=C",
    "-N",
  );
  await start();

  return {
    url: `postgres://test:${password}@127.0.0.1:${port}/postgres`,
    start,
    crash,
    async remove() {
      await crash().catch(() => undefined);
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
