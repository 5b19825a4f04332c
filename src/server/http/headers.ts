const COMMON_HEADERS = {
  // `no-transform` also keeps compressing proxies from holding events back.
  "cache-control": "no-store, no-transform",
  "x-content-type-options": "nosniff",
};

/** A copy, since the headers of a host's own response may be immutable. */
export function withHeaders(original: Response, headers: Record<string, string> = {}): Response {
  const response = new Response(original.body, original);
  for (const [name, value] of Object.entries({ ...COMMON_HEADERS, ...headers }))
    response.headers.set(name, value);
  return response;
}
