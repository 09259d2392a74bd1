import type { Status } from "../../core/status.ts";
import type { RunRecord } from "./record.ts";
import type { Run } from "./run.ts";
import { membersOf } from "./store.ts";
import { STATUS } from "../status.ts";
import { hasTests, type Packet, pathsOf } from "../../packet/packet.ts";

/** The status that a run had before any auditor rejected it. */
export const statusBeforeAudit = ({ status, audits }: RunRecord): Status =>
  status === "rejected" ? audits.at(-1)?.judged?.status ?? status : status;

/** The members that passed, and whose files the batch changes. None for a run that is no batch. */
export async function overlappingMembers(batch: Run): Promise<Run[]> {
  const paths = new Set(batch.record.files.map(({ path }) => path));
  return (await membersOf(batch)).filter(({ record }) =>
    STATUS[statusBeforeAudit(record)].joinsBatch && record.files.length > 0 &&
    record.files.every(({ path }) => paths.has(path))
  );
}

/** The members whose changes make up the batch's, and so share its fate. A repair takes a run out of its batch. */
export const takenMembers = async (batch: Run): Promise<Run[]> =>
  (await overlappingMembers(batch)).filter(({ record }) => record.batch === batch.id);

export const hasNoTests = ({ packet }: RunRecord): boolean =>
  !hasTests(packet.checks) && packet.testAfter.length === 0;

/** The files of the members that name no test, which keep their batch from being more than `drafted`. */
export const untestedPaths = (members: readonly RunRecord[]): string[] =>
  pathsOf(members.filter(hasNoTests).flatMap(({ files }) => files));

/** Makes the sum of its members' changes a batch's own task, resting on all that their verdicts rest on. */
export function recordSum({ record }: Run, packet: Packet, members: readonly RunRecord[]): void {
  const changed = new Set(members.flatMap(({ files }) => files.map(({ path }) => path)));
  const watched = members.flatMap((member) => Object.entries(member.watched));
  record.packet = packet;
  record.watched = Object.fromEntries(watched.filter(([path]) => !changed.has(path)));
}
