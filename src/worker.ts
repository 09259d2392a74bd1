// The entry of the confined Worker; `core/confined.ts` starts it and sets its permissions.
import { serveTasks } from "./core/confined.ts";

serveTasks({
  prepare: () => import("./attempt/warm_up.worker.ts"),
  gather: () => import("./context/gather.worker.ts"),
  draft: () => import("./attempt/draft.worker.ts"),
  names: () => import("./attempt/names.worker.ts"),
  evidence: () => import("./run/audit/evidence.worker.ts"),
  write: () => import("./run/apply/write.worker.ts"),
  resplice: () => import("./run/recheck/resplice.worker.ts"),
  probe: () => import("./setup/doctor/probe.worker.ts"),
  agent: () => import("./agent/loop.worker.ts"),
  fix: () => import("./tasks/fix/fix.worker.ts"),
  cover: () => import("./tasks/cover/cover.worker.ts"),
  sweep: () => import("./tasks/sweep/sweep.worker.ts"),
});
