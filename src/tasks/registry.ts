import type { Order } from "../packet/packet.ts";
import type { OrderedTask } from "./task.ts";

const TASKS: Record<Order["kind"], () => Promise<{ default: OrderedTask }>> = {
  fix: () => import("./fix/fix.ts"),
  cover: () => import("./cover/cover.ts"),
  sweep: () => import("./sweep/sweep.ts"),
};

export const taskFor = async ({ kind }: Order): Promise<OrderedTask> => (await TASKS[kind]()).default;
