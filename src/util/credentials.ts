/** Everything in a folder of this name is secret, wherever the folder lies. */
const SECRET_FOLDERS = new Set([".ssh", ".gnupg", ".aws", ".azure", ".kube"]);
/** A folder of this name may also be a module of source code, so only its data files count. */
const SECRET_STORE = /^\.?(secrets?|credentials)$/;
const DATA_FILE = /^[^.]+$|\.(txt|json|ya?ml|toml|ini|conf|cfg|properties|xml|csv)$/;
const NOT_DATA = /^(readme|licen[cs]e|makefile|dockerfile|build|owners|package|tsconfig|kustomization)\b/;

const ENV_FILE = /^\.env|^[^.]+(\.[^.]+)*\.env(\.(local|dev|development|prod|production|staging|test|bak|old))?$/;
const TEMPLATE = /(^|[._-])(examples?|sample|template|dist|tpl|tmpl|schema)\b/;
const SOURCE_FILE = /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|php|md|rst|html)$/;

const SECRET_FILES = [
  /^id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$)/,
  /\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|ovpn|secrets?|token)$/,
  /^([._]netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|\.?htpasswd|\.my\.cnf|\.s3cfg|\.boto|\.dockercfg)$/,
  /^(\.dev\.vars(\..+)?|\.flaskenv|\.vault[-_]?(token|pass(word)?)(\.txt)?|\.terraformrc|kubeconfig(\.ya?ml)?)$/,
  /\.(tfvars(\.json)?|tfstate(\.backup)?)$/,
  /^\.?credentials$|^\.secrets$|(^|[._-])(secrets?|credentials)([._-][\w.-]+)?\.(json|toml|ya?ml|ini|properties|txt)$/,
  /^(service[-_]?account|client_secret|.*-firebase-adminsdk-).*\.json$/,
  /^(auth\.json|local\.settings\.json|(key|keystore|signing)\.properties)$/,
  /(^|[._-])(passwords?|passwd|api[-_]?keys?|access[-_]token)\.txt$/,
  /^\.(bash|zsh|python|psql|mysql|node_repl|sqlite|rediscli)_history$/,
];
/** Matches files that are secret only when they are in their program's own folder. */
const SECRET_PATHS =
  /(^|\/)(\.docker\/config\.json|\.config\/(gcloud\/.*|gh\/hosts\.yml)|\.m2\/settings(-security)?\.xml|\.gradle\/gradle\.properties)$/;

/** Matches the settings files of frameworks. The model may read and edit them, and the passwords in them are masked. */
const SETTINGS_FILE =
  /^((database|config|settings|parameters|application|bootstrap|appsettings|(docker-)?compose|values)([._-][\w.-]+)?\.(ya?ml|json|toml|ini|properties)|(\w+_)?settings(_\w+)?\.py|wp-config\.php|\.?mcp\.json)$/;

export const mayHoldPasswords = (name: string): boolean => SETTINGS_FILE.test(name) && !TEMPLATE.test(name);

export function isEnvFile(name: string): boolean {
  const lower = name.toLowerCase();
  return ENV_FILE.test(lower) && !TEMPLATE.test(lower) && (lower.startsWith(".env") || !SOURCE_FILE.test(lower));
}

/** Whether a path is likely to hold secrets. `components` are the path's names in lower case. */
export function holdsCredentials(components: string[]): boolean {
  const name = components.at(-1) ?? "";
  if (isEnvFile(name) || components.some((part) => SECRET_FOLDERS.has(part))) return true;
  if (TEMPLATE.test(name) || SOURCE_FILE.test(name) || isTranslation(components)) return false;
  if (SECRET_FILES.some((pattern) => pattern.test(name)) || SECRET_PATHS.test(components.join("/"))) return true;
  return isInSecretStore(components) && DATA_FILE.test(name) && !NOT_DATA.test(name);
}

export const isInSecretStore = (components: string[]): boolean =>
  components.slice(-3, -1).some((part) => SECRET_STORE.test(part));

/**
 * Whether the path is a translation file. For example, `locales/en/auth.json` holds the texts of a login page, not
 * secrets.
 */
const isTranslation = (components: string[]): boolean =>
  components.some((part) => /^(_?locales?|i18n|lang|translations)$/.test(part));
