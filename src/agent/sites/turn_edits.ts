export type { TurnEdits } from "../../run/apply/turn_edits.ts";
