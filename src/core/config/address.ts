import { invalid } from "../errors.ts";

/** Whether a URL's `hostname` names this machine. */
export const isLoopback = (hostname: string): boolean =>
  /^(localhost|127(\.\d+){3}|\[::1\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/i.test(hostname);

/**
 * Reads a server's address as Ollama reads OLLAMA_HOST, and returns the URL to dial, with no final slash.
 * Without a scheme the port defaults to 11434; with one, to the scheme's own.
 */
export function parseAddress(written: string, source: string): string {
  const text = written.trim().replace(/^["']+|["']+$/g, "").trim();
  const [, scheme, authority = "", path = ""] = /^(?:([a-z][a-z\d+.-]*):\/\/)?([^/]*)(.*)$/is.exec(text)!;
  if (authority.includes("@")) {
    throw invalid(
      `${source} holds a user name or password`,
      "Remove it, and name a token with `server_token_env`.",
    );
  }
  const bareIpv6 = !authority.startsWith("[") && authority.split(":").length > 2;
  let host = bareIpv6 ? `[${authority}]` : /^\d{2,5}$/.test(authority) ? `:${authority}` : authority;
  if (host === "" || host.startsWith(":")) host = `127.0.0.1${host}`;
  if (scheme === undefined && !/:\d+$/.test(host)) host = `${host.replace(/:$/, "")}:11434`;
  const url = URL.parse(`${scheme ?? "http"}://${host}${path}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.search || url.hash) {
    throw invalid(
      `${source} is not a server address: "${written}"`,
      "Write it like 127.0.0.1:11434 or http://host:port.",
    );
  }
  // The first two are addresses to listen on. Ollama listens on IPv4 alone by default, which localhost may miss.
  if (["0.0.0.0", "[::]", "localhost"].includes(url.hostname) && url.protocol === "http:") {
    url.hostname = "127.0.0.1";
  }
  return url.href.replace(/\/+$/, "");
}

/** `host:port`, as Deno's network permission spells it. */
export function hostAndPort(address: string): string {
  const url = new URL(address);
  return `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`;
}

/** Deno sends even loopback through HTTP_PROXY, and reads NO_PROXY once: call this before the first fetch. */
export function exemptLoopbackFromProxy(): void {
  const listed = Deno.env.get("NO_PROXY") ?? Deno.env.get("no_proxy");
  if (listed?.trim() === "*") return;
  const value = [listed, "localhost,127.0.0.0/8,::1"].filter(Boolean).join(",");
  for (const name of ["NO_PROXY", "no_proxy"]) Deno.env.set(name, value);
}
