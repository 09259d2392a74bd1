import { runProcess } from "../../core/process.ts";

const LISTING_TIMEOUT_MS = 20_000;
/** From macOS 27 on, netstat shows an ordinary user nothing. nettop is slower, and asks the system another way. */
const LISTERS = [
  ["/usr/sbin/netstat", "-an", "-p", "tcp"],
  ["/usr/bin/nettop", "-n", "-x", "-L", "1", "-m", "tcp", "-J", "interface,state"],
];

/** The listening ports in the output of netstat or of nettop. */
export function listeningPorts(listing: string): number[] {
  const rows = listing.matchAll(/\btcp\d+ .*?[.:](\d+)(?: +\S+ +LISTEN|<->\S+,Listen)/g);
  return [...new Set([...rows].map(([, port]) => Number(port)))];
}

/**
 * The ports that programs on this Mac listen on. Undefined when they cannot be listed: lex opens a port of its own
 * meanwhile, and believes no listing that lacks it.
 */
export async function hostPorts(listers = LISTERS): Promise<number[] | undefined> {
  using own = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  for (const argv of listers) {
    const ports = listeningPorts((await runProcess(argv, { env: {}, timeoutMs: LISTING_TIMEOUT_MS })).stdout);
    if (ports.includes(own.addr.port)) return ports.filter((port) => port !== own.addr.port);
  }
}
