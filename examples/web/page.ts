import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'";

/** Bundles `./app` in memory, and gives the function that serves it. */
export async function bundlePage(): Promise<(pathname: string) => Response> {
  const inApp = (name: string): string => fileURLToPath(new URL(`app/${name}`, import.meta.url));
  const { outputFiles } = await build({
    entryPoints: [inApp("index.tsx")],
    outdir: "page",
    bundle: true,
    minify: true,
    write: false,
  });
  const built = (ending: string): string | undefined =>
    outputFiles.find(({ path }) => path.endsWith(ending))?.text;
  const files = new Map([
    ["/", { type: "text/html", text: await readFile(inApp("index.html"), "utf8") }],
    ["/index.js", { type: "text/javascript", text: built(".js") }],
    ["/index.css", { type: "text/css", text: built(".css") }],
  ]);
  return (pathname) => {
    const file = files.get(pathname);
    if (!file) return new Response("Not found.", { status: 404 });
    const headers = {
      "content-type": `${file.type}; charset=utf-8`,
      "content-security-policy": POLICY,
    };
    return new Response(file.text, { headers });
  };
}
