import pg from "pg";
import { afterAll, beforeAll, onTestFinished, vi } from "vitest";
import { type PostgresServer, startPostgres } from "./server.js";

/** One server for the file. Each test keeps to a schema of its own. */
export function usePostgres() {
  let server: PostgresServer;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server?.remove());
  return {
    server: () => server,
    pool(config: pg.PoolConfig = {}) {
      const pool = new pg.Pool({ connectionString: server.url, ...config });
      onTestFinished(() => pool.end());
      return pool.on("error", () => undefined);
    },
  };
}

export function newSchema() {
  return `test_${crypto.randomUUID().slice(0, 8)}`;
}

/** Waits for an assertion to hold. The limit only catches a hang. */
export function eventually<T>(check: () => T | Promise<T>) {
  return vi.waitFor(check, { timeout: 100_000, interval: 20 });
}

export function gate() {
  let open = (): void => undefined;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}
