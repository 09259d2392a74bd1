const BUFFER_BYTES = 64 * 1024;

export function closeQuietly(resource: { close(): void }): void {
  try {
    resource.close();
  } catch {
    // Already closed.
  }
}

async function pump(from: Deno.Conn, to: Deno.Conn): Promise<void> {
  const buffer = new Uint8Array(BUFFER_BYTES);
  for (let length; (length = await from.read(buffer)) !== null;) {
    for (let sent = 0; sent < length;) sent += await to.write(buffer.subarray(sent, length));
  }
  await to.closeWrite();
}

/** Joins a connection to the one that `open` makes, both ways, until both sides have ended or either fails. */
export async function relay(near: Deno.Conn, open: () => Promise<Deno.Conn>): Promise<void> {
  const far = await open().catch(() => null);
  if (far) await Promise.all([pump(near, far), pump(far, near)]).catch(() => {});
  for (const connection of [near, far]) if (connection) closeQuietly(connection);
}

/** Hands on each connection until the listener is closed. */
export async function acceptAll(
  listener: Deno.Listener,
  accept: (connection: Deno.Conn) => unknown,
): Promise<void> {
  try {
    for await (const connection of listener) accept(connection);
  } catch {
    closeQuietly(listener);
  }
}

/** A server that listens on "localhost" may have taken either address. */
export const connectLoopback = (port: number): Promise<Deno.Conn> =>
  Deno.connect({ hostname: "127.0.0.1", port }).catch(() => Deno.connect({ hostname: "::1", port }));
