// A process that needs the shared login's token, and stores keys of its own.
import { fileCredentialStore, storedApiKeys } from "../../../src/gateway/credentials/index.js";

const [path = "", config = "", name] = process.argv.slice(2);
const store = fileCredentialStore(path);
console.log(await storedApiKeys(store, { oauth: { acme: JSON.parse(config) } })("acme"));
for (let index = 0; index < 10; index++) {
  await store.update(`${name}${index}`, () => ({ type: "apiKey", key: "key" }));
}
