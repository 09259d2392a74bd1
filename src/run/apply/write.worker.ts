import { PathGuard } from "../../workspace/guard.ts";
import { commit, type Transaction } from "./journal/commit.ts";
import { REAL_DISK } from "./journal/disk.ts";
import { recover } from "./journal/recover.ts";

/**
 * The confined task that writes the user's files: it settles an interrupted write, then makes the new one.
 * It takes no signal, since a write is over sooner than it could be stopped cleanly.
 */
export default async function writeFiles(
  { root, transaction }: { root: string; transaction?: Transaction },
  host: { warn(message: string): Promise<void> },
): Promise<string[]> {
  const guard = await PathGuard.open(root);
  const recovered = await recover(guard, REAL_DISK);
  if (recovered) await host.warn(recovered);
  return transaction ? await commit(guard, transaction, REAL_DISK) : [];
}
