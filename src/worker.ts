// The entry of the confined Worker; `core/executor.ts` starts it and sets its permissions.
import { serveTasks } from "./core/executor.ts";

serveTasks({
  prepare: () => import("./pipeline/prepare.ts"),
  gather: () => import("./pipeline/gather.ts"),
  draft: () => import("./pipeline/draft.ts"),
  write: () => import("./run/write_task.ts"),
  resplice: () => import("./run/resplice_task.ts"),
  probe: () => import("./setup/doctor/probe_task.ts"),
  agent: () => import("./agent/task.ts"),
});
