export type {
  ApiKeyCredential,
  Credential,
  CredentialChange,
  CredentialStore,
  OAuthConfig,
  OAuthCredential,
  OAuthLoginOptions,
  OAuthOptions,
  StoredApiKeysOptions,
} from "./contract.js";
export { fileCredentialStore } from "./file-credential-store.js";
export { oauthLogin } from "./oauth-login.js";
export { storedApiKeys } from "./stored-api-keys.js";
