/** Where programs keep logins, from the home folder. One that is marked `anywhere` is a secret in any folder. */
const CREDENTIALS: { path: string; anywhere?: true }[] = [
  { path: ".ssh", anywhere: true },
  { path: ".gnupg", anywhere: true },
  { path: ".aws", anywhere: true },
  { path: ".azure", anywhere: true },
  { path: ".kube", anywhere: true },
  { path: ".netrc", anywhere: true },
  { path: "_netrc", anywhere: true },
  { path: ".npmrc", anywhere: true },
  { path: ".pypirc", anywhere: true },
  { path: ".pgpass", anywhere: true },
  { path: ".git-credentials", anywhere: true },
  { path: ".docker" },
  { path: ".config/gcloud" },
  { path: ".config/gh" },
  { path: ".cargo/credentials.toml" },
];

const SECRET_FILE =
  /^(id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$).*|.*\.(pem|key|p12|pfx|ppk|jks|keystore)|\.?credentials(\.(json|toml|ya?ml))?|secrets\.(json|toml|ya?ml)|service[-_]account.*\.json)$/i;
const ANYWHERE = new Set(CREDENTIALS.filter(({ anywhere }) => anywhere).map(({ path }) => path));

export const CREDENTIALS_IN_HOME = CREDENTIALS.map(({ path }) => path);

export const isEnvFile = (name: string): boolean =>
  /^\.env/i.test(name) && !/[._-](example|sample|template|dist|tpl)\b/i.test(name);

/** Whether a path, given as its components in small letters, is likely to hold secrets. */
export function holdsCredentials(components: string[]): boolean {
  const name = components.at(-1) ?? "";
  return isEnvFile(name) || SECRET_FILE.test(name) || components.some((part) => ANYWHERE.has(part));
}
