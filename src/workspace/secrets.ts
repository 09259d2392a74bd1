const SECRET_NAME = /token|secret|passw|passphrase|credential|auth(?!or)|(^|api|access|private|_)key|cookie/i;
const URL_LOGIN = /(?<=:\/\/)[^\s/@"']+@/g;
const DOTENV = /^(\.env([._-].*)?|.+\.env|\.envrc|\.dev\.vars)$/i;
const NOT_DOTENV = /(^|[._-])(example|sample|template|dist|defaults|schema|[cm]?[jt]s|py|md)(\.env)?$/i;
const CREDENTIAL_FILE = /^([._]netrc|\.git-credentials|\.pgpass|\.vault-token|id_(rsa|dsa|ecdsa|ed25519))$/;
const SETTINGS_FILE = /^(\.npmrc|\.yarnrc(\.yml)?|\.pypirc|\.?bunfig\.toml|pip\.conf|gradle\.properties)$/;

export const looksSecret = (name: string, value: string): boolean =>
  SECRET_NAME.test(name) || value.search(URL_LOGIN) >= 0;

/** A file of settings, without the lines and logins that hold credentials. */
export function redact(text: string): string {
  const holdsSecret = (line: string): boolean => {
    const key = /^\s*([^=\n]+?)\s*(=|:\s)/.exec(line)?.[1] ?? "";
    return SECRET_NAME.test(key) || /extraheader|(password|token)=/i.test(line);
  };
  return text.split(/(?<=\n)/).filter((line) => !holdsSecret(line)).join("").replace(URL_LOGIN, "");
}

export const isAllSecret = (name: string): boolean =>
  (DOTENV.test(name) && !NOT_DOTENV.test(name)) || CREDENTIAL_FILE.test(name);

export const mayHoldSecrets = (name: string): boolean => isAllSecret(name) || SETTINGS_FILE.test(name);

/** The text that commands see in place of a file that may hold secrets; undefined when it holds none. */
export function standIn(name: string, text: string): string | undefined {
  const shown = isAllSecret(name) ? "" : redact(text);
  return shown === text ? undefined : shown;
}
